/* Fields that take the place of a case's own, with its weights, medium and schedules. A smooth or
 * empty field hides a wrong halo, and a full one a slightly wrong weight. */
#include "verifier/fields/answers.h"
#include "verifier/repeat/fields.h"

#include <detcheck/base/random.h>

#include <math.h>

/* A stale halo shows in the second step, and a wrong swap of buffers by the third. */
enum { PROBE_STEPS = 3, PROBE_REPS = 2, MANY_CELLS = 1 << 20 };

typedef enum probe_kind { ROUGH, IMPULSES, TINY, PROBE_KINDS } probe_kind;

static const char *const labels[PROBE_KINDS] = {"a probe with a rough field",
                                                "a probe with impulses", "a probe with subnormals"};

static void fill(const dc_grid *grid, const dc_array *field, probe_kind kind, uint64_t seed) {
    double unit = kind == TINY ? ldexp(1, dc_types[field->dtype].emin - 1) : 1;
    dc_draw draw;
    for (int64_t cell = 0; cell < field->count; cell++) {
        if (cell % 4 == 0)
            draw = dc_random(seed, (uint64_t)kind, (uint64_t)cell);
        uint64_t word = draw.word[cell % 4];
        /* So sparse that most cells have one term at most. */
        bool is_set = kind != IMPULSES || dc_below(word, 2 * grid->tap_count) == 0;
        dc_put(field, cell, is_set ? dc_encode(field->dtype, unit * (2 * dc_unit(word) - 1)) : 0);
    }
}

static bool make_state(dc_inquiry *inquiry, probe_kind kind, dc_arrays *state) {
    const dc_problem *problem = &inquiry->subject->problem;
    for (int i = 0; i < problem->outputs.count; i++) {
        const dc_array *field;
        if (!dc_inquiry_ok(inquiry, dc_arrays_make(state, &problem->outputs.items[i], &field,
                                                   &inquiry->error)))
            return false;
        if (i == 0 || kind != IMPULSES)
            fill(&problem->grid, field, kind, inquiry->reference_repetition.seed + (uint64_t)i);
    }
    return true;
}

static void run_probe(dc_inquiry *inquiry, dc_subject *probe, const char *label) {
    const dc_regimen *regimen = &inquiry->c->regimen;
    const dc_trial trial = {probe, DC_PROBE, label};
    /* The oracle's fields for several steps take many times the memory of single steps. */
    bool is_large = probe->problem.grid.cells > MANY_CELLS;
    bool walks = is_large && probe->problem.grid.steps > 1;
    int64_t reps = is_large || regimen->reps < PROBE_REPS ? 1 : PROBE_REPS;
    dc_trial_state state = {0};
    if (walks)
        probe->trajectory.limits = inquiry->subject->trajectory.limits;
    else if (!dc_inquiry_ok(inquiry, dc_grid_solve(probe, &inquiry->error)))
        return;
    for (int64_t i = 0;
         i < regimen->configurations * reps && !inquiry->result->contrasts[DC_ERROR_AT].output;
         i++) {
        dc_repetition repetition = dc_inquiry_repetition(inquiry, (int)(i / reps), i % reps);
        if (!walks && dc_try_once(inquiry, &trial, &repetition, &state) && state.wrong)
            dc_trace_steps(inquiry, &trial, &repetition, (dc_hash){1}, true);
        if (!walks || !dc_inquiry_execute(inquiry, &trial, &repetition))
            continue;
        dc_hash hash = dc_hash_arrays((dc_hash){0}, &inquiry->last.outputs, true);
        if (!dc_hash_equal(hash, state.previous))
            dc_trace_steps(inquiry, &trial, &repetition, hash, true);
        state.previous = hash;
    }
}

bool dc_run_field_probes(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    const dc_contrast *error = &inquiry->result->contrasts[DC_ERROR_AT];
    for (probe_kind kind = ROUGH; kind < PROBE_KINDS && !error->output; kind++) {
        int64_t steps = kind != ROUGH                       ? 1
                        : problem->grid.steps < PROBE_STEPS ? problem->grid.steps
                                                            : PROBE_STEPS;
        dc_arrays state = {0};
        dc_subject probe = {.oracle = inquiry->subject->oracle, .on_the_way = true};
        /* Arithmetic on subnormals is slow, and a small grid shows flushing as well. */
        bool is_wanted = kind != TINY || problem->grid.cells <= MANY_CELLS;
        if (is_wanted && inquiry->ending == DC_RETURNED && make_state(inquiry, kind, &state)) {
            probe.problem = dc_problem_steps(problem, state.items, 0, steps);
            run_probe(inquiry, &probe, labels[kind]);
        }
        dc_trajectory_free(&probe.trajectory);
        dc_arrays_free(&state);
    }
    return inquiry->ending == DC_RETURNED;
}
