/* Workers as fibers on one thread. Every call into the context is a point where the picker may
 * hand the thread to another. */
#include "verifier/base/fpmode.h"
#include "verifier/schedule/atomics.h"
#include "verifier/schedule/fiber.h"
#include "verifier/schedule/team.h"

#include <stdio.h>

typedef struct member {
    dc_worker worker; /* first, so that the context's functions can find the member */
    dc_fiber fiber;
    /* While `word` holds `bits`, the member cannot run. */
    const void *word;
    size_t bytes;
    uint64_t bits;
} member;

struct dc_crew {
    dc_fiber thread;
    dc_body body;
    void *shared;
    int capacity;
    int live; /* the first `live` of `order` have not returned */
    int at_barrier;
    uint64_t barriers_passed;
    member **order;
    member members[];
};

static bool can_run(const member *m) {
    return !m->word || dc_word_load(m->word, m->bytes) != m->bits;
}

static void report_deadlock(dc_team *team) {
    const struct dc_crew *crew = team->crew;
    char message[200];
    snprintf(message, sizeof message,
             "deadlock: of %d workers, %d wait at a barrier, %d wait for a word that no one will "
             "change, and %d have returned",
             crew->members[0].worker.count, crew->at_barrier, crew->live - crew->at_barrier,
             crew->members[0].worker.count - crew->live);
    team->give_up(true, message);
}

static dc_fiber *next_fiber(dc_team *team) {
    struct dc_crew *crew = team->crew;
    int first = crew->live ? dc_picker_choose(&team->picker, crew->live) : 0;
    for (int i = 0; i < crew->live; i++) {
        member *candidate = crew->order[(first + i) % crew->live];
        if (can_run(candidate))
            return &candidate->fiber;
    }
    if (crew->live)
        report_deadlock(team);
    return &crew->thread;
}

static void hand_over(member *self) {
    dc_fiber *next = next_fiber(dc_team_of(self->worker.context));
    if (next != &self->fiber)
        dc_fiber_switch(&self->fiber, next, false);
}

static void yield(const dc_worker *worker) {
    if (dc_picker_preempts(&dc_team_of(worker->context)->picker))
        hand_over((member *)worker);
}

static uint64_t wait(const dc_worker *worker, const void *word, size_t bytes, uint64_t bits) {
    member *self = (member *)worker;
    self->word = word;
    self->bytes = bytes;
    self->bits = bits;
    hand_over(self);
    self->word = NULL;
    return dc_word_load(word, bytes);
}

static void barrier(const dc_worker *worker) {
    struct dc_crew *crew = dc_team_of(worker->context)->crew;
    uint64_t passed = crew->barriers_passed;
    if (++crew->at_barrier == worker->count) {
        crew->at_barrier = 0;
        crew->barriers_passed++;
    }
    wait(worker, &crew->barriers_passed, sizeof passed, passed);
}

static uint64_t load(const dc_worker *worker, const void *word, size_t bytes) {
    yield(worker);
    return dc_word_load(word, bytes);
}

static void store(const dc_worker *worker, void *word, size_t bytes, uint64_t bits) {
    yield(worker);
    dc_word_store(word, bytes, bits);
    /* A store publishes: what the worker writes after it must be able to come too late. */
    yield(worker);
}

static uint64_t compare_and_swap(const dc_worker *worker, void *word, size_t bytes,
                                 uint64_t expected, uint64_t desired) {
    yield(worker);
    return dc_word_cas(word, bytes, expected, desired);
}

static uint64_t add(const dc_worker *worker, void *word, dc_dtype dtype, uint64_t bits) {
    dc_team_check_add(dc_team_of(worker->context), dtype);
    yield(worker);
    return dc_word_add(word, dtype, bits);
}

static void live(void *argument) {
    member *self = argument;
    dc_team *team = dc_team_of(self->worker.context);
    struct dc_crew *crew = team->crew;
    crew->body(&self->worker, crew->shared);
    team->fp_mode |= dc_fp_mode();
    int place = 0;
    while (crew->order[place] != self)
        place++;
    crew->live--;
    memmove(&crew->order[place], &crew->order[place + 1],
            sizeof(member *) * (size_t)(crew->live - place));
    dc_fiber_switch(&self->fiber, next_fiber(team), true);
}

void dc_team_close(dc_team *team) {
    if (!team->crew)
        return;
    for (int i = 0; i < team->crew->capacity; i++)
        dc_fiber_free(&team->crew->members[i].fiber);
    free(team->crew->order);
    free(team->crew);
    team->crew = NULL;
}

static bool recruit(dc_team *team, int workers) {
    if (!team->crew || team->crew->capacity < workers) {
        dc_team_close(team);
        team->crew = calloc(1, sizeof *team->crew + sizeof(member) * (size_t)workers);
        if (!team->crew)
            return false;
        team->crew->capacity = workers;
        team->crew->order = calloc((size_t)workers, sizeof(member *));
    }
    struct dc_crew *crew = team->crew;
    for (int rank = 0; crew->order && rank < workers; rank++) {
        member *m = crew->order[rank] = &crew->members[rank];
        m->worker = (dc_worker){&team->context, rank, workers};
        m->word = NULL;
        if (!dc_fiber_start(&m->fiber, live, m))
            return false;
    }
    crew->live = workers;
    crew->at_barrier = 0;
    return crew->order;
}

static void parallel(const dc_call *call, int32_t workers, dc_body body, void *shared) {
    dc_team *team = dc_team_of(call->context);
    dc_team_enter(team, workers);
    if (recruit(team, workers)) {
        team->crew->body = body;
        team->crew->shared = shared;
        dc_fiber_switch(&team->crew->thread, next_fiber(team), false);
    } else {
        team->give_up(false, "out of memory for the workers' stacks");
    }
    team->in_region = false;
}

void dc_team_seeded(dc_team *team, uint64_t seed) {
    dc_team_reset(team,
                  (dc_context){parallel, yield, barrier, load, store, compare_and_swap, add, wait},
                  true);
    dc_picker_start(&team->picker, seed);
}
