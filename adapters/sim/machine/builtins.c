/* The functions that the driver gives to kernels: printf, assert, malloc and free. */
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/tracer/tracer.h"

/* One thread's call. */
typedef struct caller {
    sim_warp *warp;
    const sim_insn *insn;
    uint32_t lane;
    bool tainted; /* something that it has read was */
    uint64_t digest;
} caller;

static uint64_t fetch(caller *c, uint64_t address, uint32_t bytes) {
    sim_cell cell =
        sim_reach(c->warp, c->insn, c->lane, (sim_access){SIM_GENERIC, bytes, 1, false}, address);
    sim_value value = sim_read_cell(c->warp, c->insn, cell, bytes);
    c->tainted |= value.taint != 0;
    c->digest = sim_digest(c->digest, value.bits);
    return value.bits;
}

static uint64_t address_of(const caller *c, sim_slot slot) {
    return SIM_LOCAL_WINDOW + c->warp->frame->parameters + slot.offset;
}

static uint64_t argument(caller *c, int number) {
    sim_slot slot = c->insn->extra->arguments.at[number];
    return fetch(c, address_of(c, slot), slot.bytes < 8 ? slot.bytes : 8);
}

/* At most `limit` characters. */
static dc_text fetch_text(caller *c, uint64_t address, uint64_t limit) {
    dc_text text = {0};
    for (int character; address && text.length < limit && !text.failed &&
                        (character = (int)fetch(c, address + text.length, 1));)
        dc_text_add(&text, "%c", character);
    return text;
}

/* printf's values lie in a buffer, each aligned to its own size. */
static uint64_t next_value(caller *c, uint64_t *values, uint32_t bytes, int *count) {
    *values = (*values + bytes - 1) / bytes * bytes + bytes;
    ++*count;
    uint64_t value = fetch(c, *values - bytes, bytes);
    if (sim.tracing)
        sim_trace_printing(c->warp, c->insn, c->lane, *values - bytes, bytes, value);
    return value;
}

/* Prints the conversion that starts after a %, and returns its end. */
static const char *convert(caller *c, const char *at, uint64_t *values, int *count) {
    char format[64];
    int numbers[2] = {0, -1}; /* the width and the precision */
    const char *start = at;
    int flags = (int)strspn(at, "-+ #0");
    at += flags;
    for (int i = 0; i < 2 && (!i || *at == '.'); i++) {
        at += i;
        numbers[i] = *at == '*'                 ? (int)next_value(c, values, 4, count)
                     : *at >= '0' && *at <= '9' ? (int)strtol(at, NULL, 10)
                                                : 0;
        at += *at == '*' ? 1 : strspn(at, "0123456789");
    }
    size_t halves = strspn(at, "h");
    bool wide = strspn(at, "lzjt");
    at += strspn(at, "hlzjt");
    if (!*at || !strchr("diouxXcspeEfFgGaA", *at)) {
        printf("%%%.*s", *at == '%' ? 0 : (int)(at - start) + (*at != '\0'), start);
        return at + (*at != '\0');
    }
    bool is_integer = strchr("diouxX", *at);
    dc_print(format, sizeof format, "%%%.*s*.*%s%c", flags < 16 ? flags : 16, start,
             is_integer ? "ll" : "", *at);
    uint64_t value = next_value(c, values, (is_integer && !wide) || *at == 'c' ? 4 : 8, count);
    int bits = wide ? 64 : halves > 1 ? 8 : halves ? 16 : 32;
    double real;
    memcpy(&real, &value, sizeof real);
    if (is_integer) {
        printf(format, numbers[0], numbers[1],
               strchr("di", *at) ? (uint64_t)sim_signed(value, bits) : sim_low_bits(value, bits));
    } else if (*at == 's') {
        dc_text text = fetch_text(c, value, (uint32_t)numbers[1]);
        printf(format, numbers[0], numbers[1], value ? dc_text_get(&text) : "(null)");
        dc_text_free(&text);
    } else if (*at == 'c' || *at == 'p') {
        printf(format, numbers[0], -1, value);
    } else {
        printf(format, numbers[0], numbers[1], real);
    }
    return at + 1;
}

static uint64_t print(caller *c) {
    uint64_t address = argument(c, 0);
    uint64_t values = argument(c, 1);
    dc_text format = fetch_text(c, address, UINT64_MAX);
    int count = 0;
    for (const char *at = dc_text_get(&format); *at;)
        if (*at == '%')
            at = convert(c, at + 1, &values, &count);
        else
            putchar(*at++);
    dc_text_free(&format);
    sim_note_printing(c->warp->block->launch->deed, c->digest);
    if (c->tainted)
        sim_report_output(sim_witness(c->warp, c->insn, c->lane, 0), 0, "printf prints");
    return address ? (uint64_t)count : UINT64_MAX;
}

/* In the driver's words, which people search their logs for. */
static uint64_t fail_assertion(caller *c) {
    dc_text condition = fetch_text(c, argument(c, 0), 1000);
    dc_text file = fetch_text(c, argument(c, 1), 1000);
    dc_text function = fetch_text(c, argument(c, 3), 1000);
    const sim_block *block = c->warp->block;
    int thread = c->warp->first_thread + (int)c->lane;
    fflush(stdout);
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            dc_text_get(&file), (uint32_t)argument(c, 2), dc_text_get(&function), block->index[0],
            block->index[1], block->index[2], block->launch->thread_index[0][thread],
            block->launch->thread_index[1][thread], block->launch->thread_index[2][thread],
            dc_text_get(&condition));
    if (!sim.fault)
        sim_report("assertion", "%s does not hold\n%s", dc_text_get(&condition),
                   sim_describe_thread(c->warp, c->insn, c->lane).text);
    sim.fault = SIM_ASSERTED;
    sim_pause_warp(c->warp, SIM_PREEMPTED);
    dc_text_free(&condition);
    dc_text_free(&file);
    dc_text_free(&function);
    return 0;
}

static uint64_t allocate(caller *c) {
    uint64_t bytes = argument(c, 0);
    const sim_allocation *allocation =
        sim.heap_in_use <= sim.heap_limit && bytes <= sim.heap_limit - sim.heap_in_use
            ? sim_allocate(SIM_HEAP, bytes)
            : NULL;
    sim.heap_in_use += allocation ? bytes : 0;
    return allocation ? allocation->region.base : 0;
}

static uint64_t release(caller *c) {
    uint64_t address = argument(c, 0);
    sim_allocation *allocation = sim_allocation_at(address);
    if (!address)
        return 0;
    if (!allocation || allocation->kind != SIM_HEAP || allocation->region.base != address ||
        allocation->freed)
        sim_thread_finding(allocation && allocation->freed ? "use-after-free" : "out-of-bounds",
                           c->warp, c->insn, c->lane, "free is given %s",
                           sim_describe_address(c->warp, address).text);
    sim.heap_in_use -= allocation->region.bytes;
    sim_release(allocation);
    return 0;
}

bool sim_call_builtin(sim_warp *warp, const sim_insn *insn, const sim_function *callee,
                      uint32_t mask) {
    static const struct {
        const char *name;
        int arguments;
        uint64_t (*run)(caller *c);
    } builtins[] = {{"vprintf", 2, print},
                    {"__assertfail", 5, fail_assertion},
                    {"malloc", 1, allocate},
                    {"free", 1, release}};
    const sim_slots *results = &insn->extra->results;
    for (int i = 0; i < DC_COUNT(builtins); i++) {
        if (!sim_token_is(callee->name, builtins[i].name) ||
            insn->extra->arguments.count != builtins[i].arguments)
            continue;
        SIM_EACH_LANE (lane, mask) {
            caller c = {warp, insn, lane, false};
            uint64_t result = builtins[i].run(&c);
            if (!results->count)
                continue;
            uint32_t bytes = results->at->bytes < 8 ? results->at->bytes : 8;
            sim_write_cell(warp, insn,
                           sim_reach(warp, insn, lane, (sim_access){SIM_GENERIC, bytes, 1, true},
                                     address_of(&c, *results->at)),
                           bytes, (sim_value){result});
        }
        sim_scheduling_point(warp);
        return true;
    }
    return false;
}
