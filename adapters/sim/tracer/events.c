/* What warps and copies do, as records. */
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/tracer/tape.h"
#include "adapters/sim/tracer/tracer.h"

/* An event on its way. */
typedef struct draft {
    const sim_site *site;
    const sim_frame *frame; /* NULL if it has no registers */
    uint32_t active, done;
    int count;
    const uint64_t *columns[SIM_MOST_COLUMNS];
} draft;

/* Of the atomic instruction under way. */
static struct {
    uint64_t count;
    uint64_t turns[SIM_LANES];
    uint64_t values[2 * SIM_MOST_OUTS][SIM_LANES];
} atomic;

static sim_traced_work *add_work(sim_ticket ticket, const char *name) {
    sim_traced_work *work = sim_tape_add(SIM_RECORD_WORK, sizeof *work + strlen(name) + 1);
    if (!work)
        return NULL;
    work->serial = ticket.serial;
    work->queue = ticket.queue;
    memcpy(work->name, name, strlen(name) + 1);
    return work;
}

static sim_ref add_warp(sim_ref work, uint64_t block, int first_thread, sim_ref block_start) {
    sim_traced_warp *warp = sim_tape_add(SIM_RECORD_WARP, sizeof *warp);
    sim_ref ref = sim_tape_ref(warp);
    if (warp)
        *warp = (sim_traced_warp){warp->record, block, work, block_start ? block_start : ref,
                                  .first_thread = (uint32_t)first_thread};
    return ref;
}

void sim_trace_launch(sim_launch *launch, sim_ticket ticket) {
    sim_tape_start();
    sim_traced_work *work =
        sim.tracing ? add_work(ticket, sim_plain_name(launch->shape.kernel->name).text) : NULL;
    if (!work)
        return;
    work->launch = 1;
    work->stores_descend = launch->first_lane != 0;
    memcpy(work->grid, launch->shape.grid, sizeof work->grid);
    memcpy(work->block, launch->shape.block, sizeof work->block);
    launch->traced = sim_tape_ref(work);
}

void sim_trace_block(sim_block *block) {
    for (int i = 0; i < block->launch->warps; i++) {
        sim_warp *warp = &block->warps[i];
        warp->traced = add_warp(block->launch->traced, block->number, warp->first_thread,
                                i ? block->warps->traced : 0);
        warp->barriers_met = 0;
        warp->writers.count = 0;
    }
}

static sim_column_form form_of(const uint64_t *column, uint32_t lanes, uint64_t line[2]) {
    uint32_t first = (uint32_t)__builtin_ctz(lanes);
    uint64_t odd = 0;
    uint64_t all = 0;
    line[1] = lanes >> first & 2 ? column[first + 1] - column[first] : 0;
    line[0] = column[first] - first * line[1];
    SIM_EACH_LANE (lane, lanes) {
        odd |= column[lane] ^ (line[0] + lane * line[1]);
        all |= column[lane];
    }
    if (!odd)
        return line[1] ? SIM_FORM_LINEAR : SIM_FORM_SAME;
    return all >> 32 ? SIM_FORM_WIDE : SIM_FORM_NARROW;
}

static void put_column(uint8_t *to, sim_column_form form, const uint64_t *column, uint32_t lanes,
                       const uint64_t line[2]) {
    if (form <= SIM_FORM_LINEAR) {
        memcpy(to, line, sizeof *line * (form + 1));
        return;
    }
    SIM_EACH_LANE (lane, lanes)
        to = form == SIM_FORM_WIDE ? mempcpy(to, &column[lane], 8) : mempcpy(to, &column[lane], 4);
}

/* The lanes of a warp that are in different calls of one depth can share these, since a reader
 * passes over the events of other lanes. */
static sim_ref *writers_of(sim_warp *warp, const sim_frame *frame) {
    int first = 0;
    for (const sim_frame *caller = frame->caller; caller; caller = caller->caller)
        first += caller->function->registers;
    while (warp->writers.count <= first + frame->function->registers)
        SIM_ADD(warp->writers, 0);
    return warp->writers.at + first;
}

static void link_registers(sim_event *event, const sim_site *site, sim_ref *writers) {
    for (int i = 0; i <= site->ins; i++)
        event->links[i] = site->rows[i] >= 0 ? writers[site->rows[i]] : 0;
    for (int i = 0; i < site->outs; i++)
        event->links[site->ins + 1 + i] = writers[site->out_rows[i]];
    for (int i = 0; i < site->outs && event->done; i++)
        writers[site->out_rows[i]] = sim_tape_ref(event);
}

static sim_event *add_event(sim_ref warp, const draft *d) {
    uint64_t lines[SIM_MOST_COLUMNS][2];
    uint64_t forms = 0;
    int count = d->done ? d->count : 0;
    if (!d->site || !sim.tracing)
        return NULL;
    uint64_t words = sim_words_before_columns(d->site);
    for (int i = 0; i < count; i++) {
        forms |= (uint64_t)form_of(d->columns[i], d->done, lines[i]) << 2 * i;
        words += sim_column_words(forms >> 2 * i, d->done);
    }
    sim_event *event = sim_tape_add(SIM_RECORD_EVENT, 8 * words);
    if (!event)
        return NULL;
    sim_traced_warp *owner = sim_tape_at(warp);
    event->forms = forms;
    event->site = sim_tape_ref(d->site);
    event->warp = warp;
    event->before = owner->last;
    event->active = d->active;
    event->done = d->done;
    ((sim_traced_work *)sim_tape_at(owner->work))->last = owner->last = sim_tape_ref(event);
    uint64_t *to = (uint64_t *)event + sim_words_before_columns(d->site);
    for (int i = 0; i < count; i++, forms >>= 2) {
        put_column((uint8_t *)to, forms & 3, d->columns[i], d->done, lines[i]);
        to += sim_column_words(forms & 3, d->done);
    }
    return event;
}

static void add_warp_event(sim_warp *warp, int depth, const draft *d) {
    sim_event *event = add_event(warp->traced, d);
    if (!event)
        return;
    event->barriers = warp->barriers_met;
    event->depth = (uint32_t)depth;
    if (d->frame)
        link_registers(event, d->site, writers_of(warp, d->frame));
}

static draft with_results(const sim_path *path, uint32_t done) {
    const sim_insn *insn = path->pc;
    draft d = {sim_site_of(insn), path->frame, path->mask, done, insn->outs};
    for (int i = 0; i < insn->outs; i++)
        d.columns[i] = path->frame->rows[insn->out[i]].lane;
    return d;
}

static void name_memory(const sim_warp *warp, const uint64_t *addresses, uint32_t mask) {
    const sim_traced_memory *memory = NULL;
    SIM_EACH_LANE (lane, mask)
        if ((!memory || addresses[lane] - memory->base >= memory->bytes) &&
            (addresses[lane] - SIM_LOCAL_WINDOW) >> 32)
            memory = sim_memory_at(warp->block, addresses[lane]);
}

void sim_trace_step(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    uint64_t addresses[SIM_LANES];
    bool accesses = insn->step == sim_step_load || insn->step == sim_step_store ||
                    insn->step == sim_step_atomic;
    bool waits =
        insn->outs && (insn->step == sim_step_collective || insn->step == sim_step_barrier);
    int depth = warp->frame->depth;
    draft d = with_results(&(sim_path){insn, warp->frame, warp->mask}, mask);
    SIM_EACH_LANE (lane, accesses ? mask : 0)
        addresses[lane] =
            sim_to_generic(insn->address.space, sim_in(warp, insn->in[0])->lane[lane] +
                                                    sim_fixed_part(warp, &insn->address));
    if (accesses)
        d.columns[d.count++] = addresses;
    for (int i = -1; insn->step == sim_step_atomic && i < 2 * insn->elements; i++)
        d.columns[d.count++] = i < 0 ? atomic.turns : atomic.values[i];
    atomic.count = 0;
    /* What has no results may end its frame, and other events may follow from it. */
    bool is_early = !mask || (!insn->outs && !accesses);
    if (is_early)
        add_warp_event(warp, depth, &d);
    if (!mask)
        return;
    insn->step(warp, insn, mask);
    name_memory(warp, addresses, accesses && sim.tracing ? mask : 0);
    if (!is_early && !waits)
        add_warp_event(warp, depth, &d);
}

static void note_elements(const sim_insn *insn, uint32_t lane, const uint8_t *data, int first) {
    size_t bytes = (size_t)sim_type_bytes(insn->type);
    for (int i = 0; i < insn->elements; i++)
        atomic.values[2 * i + first][lane] = sim_peek(data + (size_t)i * bytes, bytes);
}

void sim_trace_turn(const sim_insn *insn, uint32_t lane, const uint8_t *data) {
    note_elements(insn, lane, data, 0);
}

void sim_trace_turn_end(const sim_insn *insn, uint32_t lane, const uint8_t *data, bool wrote) {
    note_elements(insn, lane, data, 1);
    atomic.turns[lane] = atomic.count++ + (wrote ? SIM_TURN_WROTE : 0);
}

void sim_trace_results(sim_warp *warp, const sim_path *path, const uint64_t *lanes) {
    draft d = with_results(path, path->mask);
    if (lanes)
        d.columns[d.count++] = lanes;
    add_warp_event(warp, path->frame->depth, &d);
}

/* With three columns, each the same in every lane. */
static draft plain_draft(const sim_site *site, uint32_t mask, const uint64_t words[3]) {
    static uint64_t columns[3][SIM_LANES];
    SIM_EACH_LANE (lane, mask)
        for (int i = 0; i < 3; i++)
            columns[i][lane] = words[i];
    return (draft){site, NULL, mask, mask, 3, {columns[0], columns[1], columns[2]}};
}

void sim_trace_copy(sim_warp *warp, const sim_insn *insn, uint32_t mask, uint64_t to, uint64_t from,
                    uint64_t bytes) {
    name_memory(warp, (uint64_t[]){to, from}, 3);
    draft d =
        plain_draft(sim_side_site(SIM_ROLE_COPY, insn, NULL), mask, (uint64_t[]){to, bytes, from});
    /* No reader takes it for an instruction of the call that it is in. */
    add_warp_event(warp, INT32_MAX, &d);
}

void sim_trace_printing(sim_warp *warp, const sim_insn *insn, uint32_t lane, uint64_t address,
                        uint32_t bytes, uint64_t value) {
    draft d = plain_draft(sim_side_site(SIM_ROLE_PRINT, insn, NULL), 1U << lane,
                          (uint64_t[]){address, bytes, value});
    add_warp_event(warp, warp->frame->depth, &d);
}

void sim_trace_host_copy(sim_ticket ticket, const char *call, uint64_t to, uint64_t from,
                         uint64_t bytes, const uint8_t *delivered) {
    to = sim_memory_at(NULL, to) ? to : 0;
    from = sim_memory_at(NULL, from) ? from : 0;
    sim_ref warp = add_warp(sim_tape_ref(add_work(ticket, call)), 0, 0, 0);
    draft d =
        plain_draft(sim_side_site(SIM_ROLE_COPY, NULL, call), 1, (uint64_t[]){to, bytes, from});
    const sim_event *event = add_event(warp, &d);
    sim_traced_delivery *delivery =
        delivered && from ? sim_tape_add(SIM_RECORD_DELIVERY, sizeof *delivery + bytes) : NULL;
    if (!delivery)
        return;
    delivery->event = sim_tape_ref(event);
    delivery->bytes = bytes;
    memcpy(delivery->content, delivered, bytes);
}
