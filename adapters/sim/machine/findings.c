#include "adapters/sim/machine/findings.h"

#include <stdarg.h>

enum { MOST_WITNESSES = UINT8_MAX + 1 - SIM_TAINTED, PLACES_SHOWN = 6 };

void sim_thread_finding(const char *kind, const sim_warp *warp, const sim_insn *insn, uint32_t lane,
                        const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sim_finding(kind, "%s\n%s", message, sim_describe_thread(warp, insn, lane).text);
}

static const char *kind_of_stray(uint64_t address) {
    const sim_allocation *allocation = sim_allocation_at(address);
    return allocation && allocation->freed ? "use-after-free" : "out-of-bounds";
}

void sim_report_stray(const sim_warp *warp, const sim_insn *insn, uint32_t lane, uint64_t generic,
                      uint32_t bytes, bool writes) {
    sim_thread_finding(kind_of_stray(generic), warp, insn, lane, "a %s of %u byte%s at %s",
                       writes ? "write" : "read", bytes, dc_plural(bytes),
                       sim_describe_address(warp, generic).text);
}

void sim_report_host_access(const char *call, uint64_t address, uint64_t bytes, bool writes) {
    sim_finding(kind_of_stray(address), "%s %s %llu byte%s at %s", call,
                writes ? "writes" : "reads", (unsigned long long)bytes, dc_plural((int64_t)bytes),
                sim_describe_global(address).text);
}

/* The threads that are at one instruction. */
typedef struct place {
    const sim_path *path;
    const sim_warp *warp;
    long long threads;
} place;

typedef SIM_LIST(place) places;

static void count_path(places *all, const sim_warp *warp, const sim_path *path) {
    int i = 0;
    while (i < all->count && all->at[i].path->pc != path->pc)
        i++;
    if (i == all->count)
        SIM_ADD(*all, (place){path, warp, 0});
    all->at[i].threads += __builtin_popcount(path->mask);
}

void sim_report_warps(const char *kind, const char *what) {
    static const char *const doings[] = {"running", "running", "waiting for other lanes",
                                         "waiting at a barrier"};
    places all = {0};
    dc_text text = {0};
    const sim_launch *crowded = NULL;
    const sim_block *block;
    for (int b = 0; (block = sim_resident_block(b)); b++) {
        crowded = block->launch->admitted < block->launch->blocks ? block->launch : crowded;
        for (const sim_warp *warp = block->warps; warp < block->warps + block->launch->warps;
             warp++)
            for (int i = 0; i < warp->path_count; i++)
                count_path(&all, warp, &warp->paths[i]);
    }
    for (int i = 0; i < all.count && i < PLACES_SHOWN; i++) {
        const place *p = &all.at[i];
        /* A poller has just passed its load, which says more than the next instruction. */
        const sim_insn *insn = p->warp->last_poll && p->path->wait <= SIM_YIELDED &&
                                       p->path->pc == p->warp->last_poll + 1
                                   ? p->warp->last_poll
                                   : p->path->pc;
        dc_text_add(
            &text, "\n  %lld thread%s %s, such as\n%s", p->threads,
            p->threads == 1 ? " is" : "s are", doings[p->path->wait],
            sim_describe_thread(p->warp, insn, (uint32_t)__builtin_ctz(p->path->mask)).text);
    }
    if (all.count > PLACES_SHOWN)
        dc_text_add(&text, "\n  and others are at %d more places", all.count - PLACES_SHOWN);
    if (crowded && crowded->resident == crowded->capacity)
        dc_text_add(
            &text,
            "\n  %llu of the launch's blocks have not started: the device holds %d at a time",
            (unsigned long long)(crowded->blocks - crowded->admitted), crowded->capacity);
    sim_finding(kind, "%s%s", what, dc_text_get(&text));
}

static struct witness {
    const sim_insn *insn;
    const sim_allocation *allocation;
    char *story;
    bool reported;
} witnesses[MOST_WITNESSES];

static int witness_count;

uint8_t sim_witness(const sim_warp *warp, const sim_insn *insn, uint32_t lane, uint64_t address) {
    const sim_allocation *allocation = sim_allocation_at(address);
    int slot = witness_count - 1;
    while (slot >= 0 && (witnesses[slot].insn != insn || witnesses[slot].allocation != allocation))
        slot--;
    /* When the table is full, one instruction's witness serves all its allocations. */
    for (int i = 0; slot < 0 && witness_count >= MOST_WITNESSES / 2 && i < witness_count; i++)
        slot = witnesses[i].insn == insn ? i : slot;
    if (slot >= 0 || witness_count == MOST_WITNESSES - 1)
        return (uint8_t)(SIM_TAINTED + (slot >= 0 ? slot : witness_count));
    dc_text story = {0};
    if (address)
        dc_text_add(&story, "\n  one was first stored at %s", sim_describe_global(address).text);
    dc_text_add(&story, "\n%s%s", sim_describe_thread(warp, insn, lane).text,
                sim_describe_origin(warp, lane).text);
    witnesses[witness_count] = (struct witness){insn, allocation, story.data, false};
    return (uint8_t)(SIM_TAINTED + witness_count++);
}

void sim_report_output(uint8_t shadow, uint64_t address, const char *route) {
    struct witness *witness = &witnesses[shadow - SIM_TAINTED];
    static int reports;
    if (sim.allowed & SIM_ALLOW_NEVER_WRITTEN || witness->reported || reports == PLACES_SHOWN)
        return;
    reports++;
    for (int i = 0; i < witness_count; i++)
        witnesses[i].reported |= witnesses[i].insn == witness->insn;
    witness->reported = true;
    sim_report("never-written", "%s a value that depends on memory that was never written%s%s%s",
               route, address ? ", at " : "", address ? sim_describe_global(address).text : "",
               witness->story ? witness->story : "");
}
