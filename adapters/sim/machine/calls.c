/* Frames: calls, returns, the end of a thread, and the stack. */
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/async.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/ptx/module.h"
#include "adapters/sim/tracer/tracer.h"

enum { MOST_STACK = 512 << 10, MOST_DEPTH = 2048 };

static uint32_t align_up(uint32_t value, uint32_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

static uint8_t *stack_of(const sim_warp *warp, uint32_t lane, uint32_t address, bool shadow) {
    return warp->stack + (size_t)(lane + (shadow ? SIM_LANES : 0)) * warp->stack_bytes +
           (address - SIM_STACK);
}

/* Makes the addresses from `from` to `top` exist, as never written. */
static void extend_stack(sim_warp *warp, uint32_t mask, uint32_t from, uint32_t top) {
    if (top - SIM_STACK > warp->stack_bytes) {
        size_t bytes = align_up(top - SIM_STACK + warp->stack_bytes / 2, 64);
        uint8_t *stack = sim_new(bytes * 2 * SIM_LANES);
        for (size_t part = 0; warp->stack && part < (size_t)2 * SIM_LANES; part++)
            memcpy(stack + part * bytes, warp->stack + part * warp->stack_bytes, warp->stack_bytes);
        free(warp->stack);
        warp->stack = stack;
        warp->stack_bytes = (uint32_t)bytes;
    }
    SIM_EACH_LANE (lane, top > from ? mask : 0)
        memset(stack_of(warp, lane, from, true), SIM_UNWRITTEN, top - from);
}

static sim_frame *new_frame(sim_warp *warp, sim_function *function, sim_frame *caller,
                            const sim_insn *call, uint32_t mask) {
    sim_frame *frame = function->spare_frames;
    if (frame)
        function->spare_frames = frame->caller;
    else
        frame = sim_new_rows(sizeof *frame, function->registers);
    uint32_t parameters = align_up(caller ? caller->top : SIM_STACK, function->alignment);
    uint32_t locals = align_up(parameters + function->frame_param_bytes, function->alignment);
    *frame = (sim_frame){function,
                         caller,
                         call,
                         mask,
                         caller ? caller->depth + 1 : 0,
                         parameters,
                         locals,
                         locals + function->local_bytes};
    /* Compilers pad structures from such registers, so they are poisoned but not tainted. */
    for (int row = 0; row < function->cleared_registers; row++) {
        sim_make_line(&frame->rows[row], SIM_POISON, 0);
        frame->rows[row].tainted = 0;
    }
    extend_stack(warp, mask, parameters, frame->top);
    return frame;
}

static void leave_frame(sim_frame *frame, uint32_t mask) {
    if (frame->lanes &= ~mask)
        return;
    frame->caller = frame->function->spare_frames;
    frame->function->spare_frames = frame;
}

void sim_leave_frames(sim_frame *frame, uint32_t mask) {
    for (sim_frame *caller; frame; frame = caller) {
        caller = frame->caller;
        leave_frame(frame, mask);
    }
}

void sim_enter_kernel(sim_warp *warp) {
    sim_function *kernel = warp->block->launch->shape.kernel;
    sim_add_path(warp, kernel->code.at, new_frame(warp, kernel, NULL, NULL, warp->live), warp->live,
                 SIM_READY);
}

static void pass(sim_warp *warp, const sim_insn *insn, uint32_t mask, uint32_t to,
                 const sim_slots *to_slots, uint32_t from, const sim_slots *from_slots) {
    for (int i = 0; i < to_slots->count && i < from_slots->count; i++) {
        sim_slot a = to_slots->at[i];
        sim_slot b = from_slots->at[i];
        uint32_t bytes = a.bytes < b.bytes ? a.bytes : b.bytes;
        if (sim.tracing)
            sim_trace_copy(warp, insn, mask, SIM_LOCAL_WINDOW + to + a.offset,
                           SIM_LOCAL_WINDOW + from + b.offset, bytes);
        SIM_EACH_LANE (lane, mask)
            for (int shadow = 0; shadow < 2; shadow++)
                memcpy(stack_of(warp, lane, to + a.offset, shadow),
                       stack_of(warp, lane, from + b.offset, shadow), bytes);
    }
}

static void check_room(sim_warp *warp, const sim_insn *insn, uint32_t mask, uint64_t bytes) {
    if (bytes > MOST_STACK || warp->frame->top - SIM_STACK + bytes > MOST_STACK ||
        warp->frame->depth == MOST_DEPTH)
        sim_thread_finding("out-of-bounds", warp, insn, (uint32_t)__builtin_ctz(mask),
                           "the stack overflows, %d calls deep", warp->frame->depth + 1);
}

static void call(sim_warp *warp, const sim_insn *insn, uint32_t mask, sim_function *callee) {
    if (!callee->has_body) {
        if (!sim_call_builtin(warp, insn, callee, mask))
            sim_lacks("the simulator lacks the device function %s\n%s",
                      sim_plain_name(callee->name).text,
                      sim_describe_thread(warp, insn, (uint32_t)__builtin_ctz(mask)).text);
        return;
    }
    sim_decode(callee);
    check_room(warp, insn, mask, (uint64_t)callee->frame_param_bytes + callee->local_bytes);
    sim_frame *frame = new_frame(warp, callee, warp->frame, insn, mask);
    pass(warp, insn, mask, frame->parameters, &callee->arguments, warp->frame->parameters,
         &insn->extra->arguments);
    sim_detach(warp, mask);
    sim_add_path(warp, callee->code.at, frame, mask, SIM_READY);
}

void sim_step_call(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    if (insn->extra->callee) {
        call(warp, insn, mask, insn->extra->callee);
        return;
    }
    const sim_row *pointers = sim_in(warp, insn->in[0]);
    sim_check_address_taint(warp, insn, pointers, mask, SIM_GENERIC);
    while (mask) {
        uint32_t first = (uint32_t)__builtin_ctz(mask);
        uint32_t alike = 0;
        sim_function *callee = sim_function_at(pointers->lane[first]);
        if (!callee || callee->is_kernel)
            sim_thread_finding("out-of-bounds", warp, insn, first,
                               "a call through a pointer to no device function");
        SIM_EACH_LANE (lane, mask)
            alike |= (uint32_t)(pointers->lane[lane] == pointers->lane[first]) << lane;
        call(warp, insn, alike, callee);
        mask &= ~alike;
    }
}

static void note_exit(sim_block *block, sim_exit way) {
    for (int i = 0; i < block->exits.count; i++)
        if (block->exits.at[i].pc == way.pc) {
            if (way.rounds > block->exits.at[i].rounds)
                block->exits.at[i] = way;
            return;
        }
    SIM_ADD(block->exits, way);
}

void sim_step_exit(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    if (!warp->frame->caller)
        note_exit(warp->block, (sim_exit){(int)(insn - warp->frame->function->code.at),
                                          warp->first_thread + __builtin_ctz(mask),
                                          warp->rounds[__builtin_ctz(mask)]});
    sim.changes++;
    sim_detach(warp, mask);
    warp->live &= ~mask;
    if (!warp->live) {
        sim_finish_copies(warp);
        warp->block->live_warps--;
    }
    sim_settle_collectives(warp);
    sim_settle_barriers(warp);
    sim_leave_frames(warp->frame, mask);
}

void sim_step_return(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_frame *frame = warp->frame;
    if (!frame->caller) {
        sim_step_exit(warp, insn, mask);
        return;
    }
    pass(warp, insn, mask, frame->caller->parameters, &frame->call->extra->results,
         frame->parameters, &frame->function->results);
    sim_detach(warp, mask);
    sim_add_path(warp, frame->call + 1, frame->caller, mask, SIM_READY);
    leave_frame(frame, mask);
}

void sim_step_frame_address(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_fill(warp, sim_out(warp, insn->out[0]), mask, sim_fixed_part(warp, &insn->address));
}

/* A frame's lanes share one top, so each gets the largest block that any asks for. */
void sim_step_stack(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_frame *frame = warp->frame;
    uint64_t largest = 0;
    SIM_EACH_LANE (lane, mask) {
        uint64_t value = sim_low_bits(sim_in(warp, insn->in[0])->lane[lane], insn->type->bits);
        largest = value > largest ? value : largest;
    }
    if (insn->operation == SIM_STACKRESTORE) {
        if (mask == frame->lanes && largest >= frame->locals && largest < frame->top)
            frame->top = (uint32_t)largest;
        return;
    }
    uint32_t start = frame->top;
    if (insn->operation == SIM_ALLOCA) {
        uint32_t alignment = (uint32_t)sim_in(warp, insn->in[1])->lane[0];
        start = align_up(start, alignment > 16 ? alignment : 16);
        check_room(warp, insn, mask, largest);
        frame->top = start + (uint32_t)largest;
        extend_stack(warp, mask, start, frame->top);
    }
    sim_fill(warp, sim_out(warp, insn->out[0]), mask, start);
}
