/* Fields that take the place of a case's own, with its weights, medium and schedules. A smooth or
 * empty field hides a wrong halo, and a full one a slightly wrong weight. */
#include "verifier/fields/answers.h"
#include "verifier/repeat/fields.h"

#include <detcheck/base/random.h>

#include <math.h>

/* A stale halo shows in the second step, and a wrong swap of buffers by the third. */
enum { PROBE_STEPS = 3, PROBE_REPS = 2, MANY_CELLS = 1 << 20 };

const char *const dc_field_probe_labels[DC_FIELD_PROBES] = {
    "a probe with a rough field", "a probe with impulses", "a probe with subnormals"};

static void fill(const dc_grid *grid, const dc_array *field, dc_field_probe kind, uint64_t seed) {
    double unit = kind == DC_TINY ? ldexp(1, dc_types[field->dtype].emin - 1) : 1;
    for (int64_t first = 0; first < field->count; first += 4) {
        dc_draw draw = dc_random(seed, (uint64_t)kind, (uint64_t)first);
        for (int64_t cell = first; cell < first + 4 && cell < field->count; cell++) {
            uint64_t word = draw.word[cell - first];
            /* So sparse that most cells have one term at most. */
            bool is_set = kind != DC_IMPULSES || dc_below(word, 2 * grid->tap_count) == 0;
            double value = is_set ? unit * (2 * dc_unit(word) - 1) : 0;
            if (field->dtype == DC_F32)
                ((float *)field->data)[cell] = (float)value;
            else
                ((double *)field->data)[cell] = value;
        }
    }
}

int64_t dc_field_probe_steps(const dc_problem *problem, dc_field_probe kind) {
    if (kind == DC_ROUGH)
        return problem->grid.steps < PROBE_STEPS ? problem->grid.steps : PROBE_STEPS;
    /* Arithmetic on subnormals is slow, and a small grid shows flushing as well. */
    return kind != DC_TINY || problem->grid.cells <= MANY_CELLS;
}

dc_status dc_field_probe_make(const dc_problem *problem, dc_field_probe kind, uint64_t seed,
                              dc_arrays *state, dc_error *error) {
    for (int i = 0; i < problem->outputs.count; i++) {
        const dc_array *field;
        DC_TRY(dc_arrays_make(state, &problem->outputs.items[i], &field, error));
        if (i == 0 || kind != DC_IMPULSES)
            fill(&problem->grid, field, kind, seed + (uint64_t)i);
    }
    return DC_OK;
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
        dc_hash hash = dc_inquiry_hash(inquiry);
        if (!dc_hash_equal(hash, state.previous))
            dc_trace_steps(inquiry, &trial, &repetition, hash, true);
        state.previous = hash;
    }
}

bool dc_run_field_probes(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    const dc_contrast *error = &inquiry->result->contrasts[DC_ERROR_AT];
    for (dc_field_probe kind = DC_ROUGH; kind < DC_FIELD_PROBES && !error->output; kind++) {
        int64_t steps = dc_field_probe_steps(problem, kind);
        dc_arrays state = {0};
        dc_subject probe = {.oracle = inquiry->subject->oracle, .on_the_way = true};
        if (steps && inquiry->ending == DC_RETURNED &&
            dc_inquiry_ok(inquiry,
                          dc_field_probe_make(problem, kind, inquiry->reference_repetition.seed,
                                              &state, &inquiry->error))) {
            probe.problem = dc_problem_steps(problem, state.items, 0, steps);
            run_probe(inquiry, &probe, dc_field_probe_labels[kind]);
        }
        dc_trajectory_free(&probe.trajectory);
        dc_arrays_free(&state);
    }
    return inquiry->ending == DC_RETURNED;
}
