/* The seeded choice of which warp runs next, among all the launches under way.
 *
 * Blocks are admitted in order, as on hardware: kernels that look back rely on it. A warp that
 * polls in vain dozes, and is woken now and then, or when no other can run. */
#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/tracer/tracer.h"
#include "verifier/base/clock.h"
#include "verifier/base/fpmode.h"

enum {
    FEWEST_RESIDENT = 8,
    CACHED_WARPS = 256, /* more would make the interpreter wait for memory */
    CANDIDATES = 64,
    LONG_WAIT = 1 << 17,
    MOST_HELD = 1024,
    LONGEST_HOLD = 1 << 14,
    /* A warp whose registers keep changing, as when it counts its polls, gets this many in vain. */
    POLLS_OF_ALL = 1 << 23,
    POLLS_OF_EACH = 1 << 12,
    SECONDS_ASLEEP = 600 /* or this much of nanosleep */
};

sim_device sim;
dc_picker sim_picker;

static struct {
    SIM_LIST(sim_launch *) launches;
    SIM_LIST(sim_warp *) ready;
    SIM_LIST(uint32_t) priorities; /* of those, together for a search */
    SIM_LIST(sim_warp *) held;
    bool holds,
        holds_for_more; /* in this launch; the second also for blocks that have yet to start */
    sim_warp *first_dozing, *last_dozing;
    uint64_t dozing;
    uint64_t drawn;
    dc_draw words;
    bool by_priority; /* the highest runs, and now and then loses its place (PCT) */
    uint64_t wakes_one_in;
    uint64_t turns, held_turns;

    uint64_t changes, slept; /* the device's, when memory last changed */
    uint64_t in_vain;        /* wakings with nothing else to run, since memory changed */
    uint64_t news_at;        /* the last of those after which a warp was in a new state */
    uint64_t waited;         /* the like since a block came or went, whatever memory did */
} s;

uint64_t sim_draw(void) {
    if (s.drawn % 4 == 0)
        s.words = dc_random(sim_picker.seed, 1, s.drawn / 4);
    return s.words.word[s.drawn++ % 4];
}

void sim_wake(sim_warp *warp) {
    SIM_ADD(s.ready, warp);
    SIM_ADD(s.priorities, warp->priority);
}

void sim_critical_point(sim_warp *warp) {
    sim_scheduling_point(warp);
    if (s.holds && sim_draw() % 3)
        sim_pause_warp(warp, SIM_HELD);
}

static bool admit(sim_launch *launch) {
    bool any = false;
    for (; launch->resident < launch->window && launch->admitted < launch->blocks; any = true) {
        sim_block *block = sim_admit_block(launch);
        uint32_t priority = s.by_priority ? (uint32_t)sim_draw() << 16 : 0;
        for (int i = 0; i < launch->warps; i++) {
            block->warps[i].priority = s.by_priority ? priority | (uint16_t)sim_draw() : 0;
            sim_wake(&block->warps[i]);
        }
        sim.changes++;
    }
    s.waited = 0;
    return any;
}

/* Counts would otherwise say more about the style of the schedule than about the kernel. Hardware
 * keeps many warps going at about one pace. */
static void even_out(sim_launch *launch) {
    sim_picker.longest_turn = 1;
    sim_picker.bias = -1;
    s.by_priority = s.holds = s.holds_for_more = false;
    s.wakes_one_in = 8;
    launch->window = CACHED_WARPS;
}

void sim_start(const sim_shape *shape, sim_ticket ticket, const void *parameters, bool *done) {
    sim_launch *launch = sim_new_launch(shape, parameters, done);
    launch->deed = sim_begin_deed(ticket, shape->kernel, NULL);
    dc_draw draw = dc_random(sim.seed, 0, launch->number);
    dc_picker_start(&sim_picker, draw.word[0]);
    s.drawn = s.held_turns = 0;
    s.by_priority = draw.word[1] % 4 == 0;
    s.wakes_one_in = UINT64_C(2) << draw.word[1] / 4 % 5;
    s.holds = draw.word[2] / 2 % 2;
    s.holds_for_more = draw.word[2] / 4 % 3 == 0;
    launch->first_lane = draw.word[2] % 2 ? SIM_LANES - 1 : 0;
    launch->window = FEWEST_RESIDENT << draw.word[3] % 4;
    if (sim.counts_atomics)
        even_out(launch);
    while (launch->window > FEWEST_RESIDENT && launch->window * launch->warps > CACHED_WARPS)
        launch->window /= 2;
    if (shape->cooperative || launch->window > launch->capacity)
        launch->window = launch->capacity;
    sim_trace_launch(launch, ticket);
    SIM_ADD(s.launches, launch);
    admit(launch);
}

/* The resident blocks may be waiting for one that the device has room for. */
static bool widen(void) {
    bool any = false;
    for (int i = 0; i < s.launches.count; i++) {
        sim_launch *launch = s.launches.at[i];
        launch->window =
            2 * launch->window < launch->capacity ? 2 * launch->window : launch->capacity;
        any |= admit(launch);
    }
    return any;
}

static void end_launch(sim_launch *launch) {
    int place = 0;
    while (s.launches.at[place] != launch)
        place++;
    s.launches.at[place] = s.launches.at[--s.launches.count];
    sim_end_deed(launch->deed);
    sim_free_launch(launch);
}

static void end_all(void) {
    for (sim_block *block; (block = sim_resident_block(0));)
        sim_retire_block(block);
    while (s.launches.count)
        end_launch(s.launches.at[0]);
    s.ready.count = s.priorities.count = s.held.count = 0;
    s.first_dozing = NULL;
    s.dozing = 0;
}

static void doze(sim_warp *warp) {
    warp->next_dozing = NULL;
    *(s.dozing++ ? &s.last_dozing->next_dozing : &s.first_dozing) = warp;
    s.last_dozing = warp;
}

static uint32_t highest_of(const uint32_t *priorities, int count, uint32_t highest) {
    for (int i = 0; i < count; i++)
        highest = priorities[i] > highest ? priorities[i] : highest;
    return highest;
}

/* The first with the highest priority, among the candidates from `start` on round the list. */
static int foremost_from(int start) {
    const uint32_t *priorities = s.priorities.at;
    int count = s.ready.count < CANDIDATES ? s.ready.count : CANDIDATES;
    int before_end = s.ready.count - start < count ? s.ready.count - start : count;
    uint32_t highest =
        highest_of(priorities, count - before_end, highest_of(priorities + start, before_end, 0));
    int place = start;
    while (place < start + before_end && priorities[place] != highest)
        place++;
    if (place == start + before_end)
        for (place = 0; priorities[place] != highest;)
            place++;
    return place;
}

static sim_warp *take_next(void) {
    int place = dc_picker_choose(&sim_picker, s.ready.count);
    if (s.dozing && (!s.ready.count || sim_draw() % s.wakes_one_in == 0)) {
        sim_warp *warp = s.first_dozing;
        s.first_dozing = warp->next_dozing;
        s.dozing--;
        return warp;
    }
    if (s.by_priority) {
        place = foremost_from(place);
        sim_picker.turn_left *= 16;
    }
    sim_warp *warp = s.ready.at[place];
    s.ready.at[place] = s.ready.at[--s.ready.count];
    s.priorities.at[place] = s.priorities.at[--s.priorities.count];
    return warp;
}

/* Puts a warp where it belongs after its turn. Returns whether that ended a launch. */
static bool put_back(sim_warp *warp, sim_pause pause) {
    sim_launch *launch = warp->block->launch;
    if (s.by_priority && (pause == SIM_LOOPING || !sim_picker.turn_left))
        warp->priority = (uint32_t)sim_draw();
    s.waited += pause == SIM_LOOPING ? 64 : 0;
    if (pause == SIM_IDLE)
        doze(warp);
    else if (pause == SIM_HELD)
        SIM_ADD(s.held, warp);
    else if (pause < SIM_IDLE)
        sim_wake(warp);
    if (pause != SIM_ENDED || warp->block->live_warps)
        return false;
    sim_retire_block(warp->block);
    if (admit(launch) || launch->resident)
        return false;
    end_launch(launch);
    return true;
}

/* Called before each turn. */
static bool can_get_on(void) {
    uint64_t round = 2 * s.dozing + 8;
    if (s.changes != sim.changes) {
        s.changes = sim.changes;
        s.slept = sim.slept;
        s.in_vain = s.news_at = 0;
    }
    if (s.waited > LONG_WAIT + round)
        widen();
    if (!s.ready.count && s.holds_for_more && s.held.count && s.held.count < MOST_HELD)
        widen();
    /* Held warps go on together, when no other can or after a long time. */
    if (!s.ready.count || ++s.held_turns % LONGEST_HOLD == 0)
        for (; s.held.count; s.held.count--)
            sim_wake(s.held.at[s.held.count - 1]);
    if (s.ready.count)
        return true;
    s.waited++;
    if (++s.in_vain == round || !s.dozing)
        return widen() || s.dozing;
    bool cycles = s.in_vain >= s.news_at + 8 * round && s.in_vain >= 4096;
    bool polled_enough = s.in_vain >= POLLS_OF_ALL && s.in_vain >= POLLS_OF_EACH * s.dozing;
    bool slept_enough = (sim.slept - s.slept) / s.dozing / 1000000000 >= SECONDS_ASLEEP;
    return !(cycles || polled_enough || slept_enough) || widen() ||
           (!cycles && sim.allowed & SIM_ALLOW_LIVELOCK);
}

/* Hashing a warp is slow, so it is done only while nothing changes, and then in short bursts. */
static void watch(sim_warp *warp) {
    uint64_t round = 2 * s.dozing + 8;
    bool in_burst = s.in_vain > round && (s.in_vain - round) % (1024 * round) < 64 * round + 4096;
    if (s.in_vain && (!in_burst || !warp->live || !sim_is_cycling(warp)))
        s.news_at = s.in_vain;
}

static bool is_overdue(void) {
    return sim.deadline > 0 && ++s.turns % 256 == 0 && dc_now() > sim.deadline;
}

bool sim_advance(uint64_t turns) {
    fenv_t callers = dc_fp_enter();
    bool going = true;
    for (bool ended = false; turns && !ended && s.launches.count && (going = can_get_on());
         turns--) {
        sim_warp *warp = take_next();
        sim_pause pause = sim_run_warp(warp);
        watch(warp);
        ended = put_back(warp, pause);
        if (sim.fault)
            end_all();
        if (s.launches.count && is_overdue())
            sim_report_warps("hang", "the time is up, and a kernel is still running");
    }
    /* The host may change something before it asks again. */
    sim.changes += !going;
    dc_fp_leave(&callers);
    return going;
}

void sim_report_standstill(void) {
    if (s.dozing)
        sim_report_warps("livelock", "every warp that can run loops, and memory no longer changes");
    sim_report_warps(
        "deadlock",
        "every thread waits at a barrier or a warp operation that the others cannot reach");
}
