/* Experiments on a grid: other partitions, impulses, plainer fields, and weights that never round.
 */
#include "verifier/explain/specimens.h"
#include "verifier/fields/answers.h"
#include "verifier/fields/survey.h"
#include "verifier/repeat/fields.h"

#include <math.h>

/* One step from fields of an experiment's own. */
typedef struct step {
    dc_arrays state;
    dc_subject subject;
} step;

static bool make_fields(dc_lab *lab, step *s, bool rough) {
    *s = (step){.subject = {.oracle = lab->subject->oracle, .on_the_way = true}};
    if (!dc_lab_ok(lab, dc_field_probe_make(lab->problem, DC_ROUGH, lab->repetition.seed, &s->state,
                                            &lab->inquiry.error)))
        return false;
    for (int i = 0; !rough && i < s->state.count; i++)
        dc_array_fill(&s->state.items[i], 0);
    return true;
}

static bool solve(dc_lab *lab, step *s, int64_t steps) {
    s->subject.problem = dc_problem_steps(lab->problem, s->state.items, 0, steps);
    return dc_lab_ok(lab, dc_grid_solve(&s->subject, &lab->inquiry.error));
}

static void free_step(step *s) {
    dc_trajectory_free(&s->subject.trajectory);
    dc_arrays_free(&s->state);
}

/* The wrong cells of a call, or -1 if it did not run. */
static int64_t wrong_cells(dc_lab *lab, const dc_subject *subject,
                           const dc_repetition *repetition) {
    dc_judgement judgement;
    return dc_lab_once(lab, subject, repetition, &judgement) == DC_NOT_RUN ? -1 : judgement.wrong;
}

void dc_try_partitions(dc_lab *lab) {
    const dc_region *region = &lab->study->result.contrasts[DC_ERROR_AT].region;
    dc_experiment e = {"partitions", "The same field on other numbers of workers.",
                       .cause = DC_CAUSE_HALO};
    const int counts[] = {1, 2, 4, lab->repetition.workers};
    char result[400] = "";
    int64_t alone = -1;
    if (!lab->recurs || lab->study->c->site.model_count || !lab->repetition.workers)
        return;
    for (int i = 0; i < DC_COUNT(counts) - (counts[3] <= 2 || counts[3] == 4); i++) {
        dc_repetition repetition = lab->repetition;
        repetition.workers = counts[i];
        int64_t wrong = wrong_cells(lab, lab->subject, &repetition);
        alone = i ? alone : wrong;
        if (wrong >= 0)
            dc_append(result, sizeof result, ", ", "%" PRId64 " on %d", wrong, counts[i]);
    }
    if (alone < 0)
        return;
    e.result = dc_say(lab, "Wrong cells: %s.", result);
    bool on_seams = *region->partition.text && region->on_seams == region->cells;
    if (alone || on_seams)
        dc_conclude(lab, e,
                    alone ? NULL
                          : dc_say(lab,
                                   "One worker gets every cell right. With more, the wrong cells "
                                   "all lie along the seams of the partition %s.",
                                   region->partition.text));
    else
        dc_record(lab, (dc_experiment){e.name, e.tried, e.result});
}

/* What one step makes of an impulse. */
typedef struct response {
    int64_t near, far; /* wrong cells, within the stencil's reach and beyond */
    bool narrow;       /* each is the right value, rounded to f32 */
    dc_point3 offset;  /* of the first near one, from the impulse */
    double got, right;
} response;

static void read_response(const dc_lab *lab, const dc_subject *subject, dc_point3 centre,
                          const uint8_t *marks, response *r) {
    const dc_grid *grid = &subject->problem.grid;
    for (int64_t cell = 0; cell < grid->cells; cell++) {
        if (!marks[cell] || !dc_mark_is_wrong(marks[cell], &lab->contract))
            continue;
        dc_point3 offset = dc_grid_point(grid, cell);
        bool is_near = true;
        for (int axis = 0; axis < DC_AXES; axis++)
            is_near &= llabs(offset.at[axis] -= centre.at[axis]) <= grid->radius[axis];
        double got = dc_cell(dc_lab_out(lab), cell);
        double right =
            (double)dc_decode(subject->problem.dtype, dc_grid_answer(subject, "out", cell));
        r->narrow &= got == (float)right;
        r->far += !is_near && isfinite(got) && right == 0;
        if (is_near && !r->near++)
            *r = (response){1, r->far, r->narrow, offset, got, right};
    }
}

static bool strike(dc_lab *lab, int64_t shift, response *r) {
    const dc_grid *grid = &lab->problem->grid;
    dc_repetition repetition = lab->repetition;
    dc_point3 centre;
    int64_t cell = 0;
    uint8_t *marks = NULL;
    step s;
    for (int axis = 0; axis < DC_AXES; axis++) {

        centre.at[axis] = grid->shape[axis] / 2 - (grid->radius[axis] ? shift : 0);
        cell = cell * grid->shape[axis] + centre.at[axis];
    }
    repetition.workers =
        repetition.workers && !lab->study->c->site.model_count ? 1 : repetition.workers;
    *r = (response){.narrow = lab->problem->dtype == DC_F64};
    bool ran = make_fields(lab, &s, false);
    if (ran)
        dc_put(&s.state.items[0], cell, dc_encode(lab->problem->dtype, 1));
    ran = ran && solve(lab, &s, 1) && dc_lab_call(lab, &s.subject.problem, &repetition) &&
          dc_lab_ok(lab, dc_allocate((void **)&marks, grid->cells, 1, "a mark for each cell",
                                     &lab->inquiry.error));
    if (ran) {
        dc_mark_cells(&s.subject, &lab->contract, dc_lab_out(lab), marks);
        read_response(lab, &s.subject, centre, marks, r);
    }
    free(marks);
    free_step(&s);
    return ran;
}

/* The exhibit's weights on a grid with cells that are out of reach of its edges. A wave's medium is
 * that of the exhibit's middle cell throughout. */
static dc_status make_roomy(const dc_problem *exhibit, dc_problem *roomy, dc_error *error) {
    const dc_grid *grid = &exhibit->grid;
    int64_t shape[DC_AXES];
    for (int axis = 0; axis < DC_AXES; axis++)
        shape[axis] = grid->radius[axis] && grid->shape[axis] < 4 * grid->radius[axis] + 7
                          ? 4 * grid->radius[axis] + 7
                          : grid->shape[axis];
    *roomy = dc_problem_like(exhibit);
    for (const dc_array *a = exhibit->inputs.items;
         a < exhibit->inputs.items + exhibit->inputs.count; a++) {
        const dc_array *made;
        dc_array like;
        if (strcmp(a->name, "weights") == 0)
            dc_arrays_put(&roomy->inputs, a, false);
        if (!dc_in_list("u,u_prev,velocity,damp", a->name))
            continue;
        DC_TRY(dc_array_shape(&like, a->name, a->dtype, grid->rank, shape + DC_AXES - grid->rank,
                              error));
        DC_TRY(dc_arrays_make(&roomy->inputs, &like, &made, error));
        dc_array_fill(made, dc_get(a, a->count / 2));
    }
    return dc_problem_prepare(roomy, NULL, error);
}

/* A tile's edge could spoil the response in one place, but not alike in two. */
static void try_impulses(dc_lab *lab) {
    const dc_grid *grid = &lab->problem->grid;
    dc_experiment e = {"impulse",
                       "One step from a field that is 1 in one cell and 0 elsewhere, in two places "
                       "far from the edges.",
                       .cause = DC_CAUSE_WRONG_WEIGHT};
    response r[2];

    if (!strike(lab, 0, &r[0]) || !strike(lab, 1, &r[1])) {
        dc_record_untested(lab, e);
    } else if (r[0].far && r[1].far && r[0].near && r[1].near) {
        e.cause = DC_CAUSE_IN_PLACE;
        e.result =
            dc_say(lab, "It reaches %" PRId64 " cells beyond the stencil's radius.", r[0].far);
        dc_conclude(lab, e,
                    "In one step an impulse travels further than the stencil reaches, so cells "
                    "read values that the same step has written.");
    } else if (r[0].near && r[0].near == r[1].near &&
               !memcmp(&r[0].offset, &r[1].offset, sizeof r->offset) &&
               (grid->is_wave || r[0].got == r[1].got) && isfinite(r->got)) {
        e.cause = r->narrow ? DC_CAUSE_NARROW_ACCUMULATOR : e.cause;
        lab->explanation->accumulator = r->narrow ? DC_F32 : DC_DTYPE_NONE;
        e.result =
            dc_say(lab,
                   "%" PRId64 " cell%s wrong, alike in both places. At the offset [%s] from the "
                   "impulse, the result is %.9g in place of %.17g%s.",
                   r->near, r->near > 1 ? "s are" : " is", dc_point_text(grid, r->offset).text,
                   r->got, r->right, r->narrow ? ", which is that rounded to f32" : "");
        dc_conclude(lab, e, dc_say(lab, "An impulse reads off the kernel's weights. %s", e.result));
    } else if (!r[0].near && !r[0].far && !r[1].near && !r[1].far) {
        e.result = "Every cell is right, so the weights are, and no cell reads a new value.";
        dc_conclude(lab, e, NULL);
    }
}

static void clear_margins(const dc_grid *grid, const dc_arrays *state) {
    for (int64_t cell = 0; cell < grid->cells; cell++) {
        dc_point3 point = dc_grid_point(grid, cell);
        for (int axis = 0; axis < DC_AXES; axis++)
            for (int i = 0; i < state->count; i++)
                if (grid->radius[axis] &&
                    (point.at[axis] <= 2 * grid->radius[axis] ||
                     point.at[axis] + 1 >= grid->shape[axis] - 2 * grid->radius[axis]))
                    dc_put(&state->items[i], cell, 0);
    }
}

static int64_t wrong_on_rough(dc_lab *lab, bool with_margins, int64_t steps) {
    step s;
    bool made = make_fields(lab, &s, true);
    if (made && !with_margins)
        clear_margins(&lab->problem->grid, &s.state);
    int64_t wrong =
        made && solve(lab, &s, steps) ? wrong_cells(lab, &s.subject, &lab->repetition) : -1;
    free_step(&s);
    return wrong;
}

static void try_ordinary_field(dc_lab *lab) {
    int64_t wrong = wrong_on_rough(lab, true, dc_field_probe_steps(lab->problem, DC_ROUGH));
    dc_experiment e = {"ordinary-field", "A field of ordinary random numbers.",
                       dc_say(lab, "%" PRId64 " cells are wrong.", wrong), .cause = lab->suspect};
    if (wrong >= 0)
        dc_conclude(
            lab, e,
            wrong ? NULL
                  : dc_say(lab, "A field of ordinary numbers comes out right, unlike one with %s.",
                           lab->suspect == DC_CAUSE_NAN_POLICY ? "NaN or infinity" : "subnormals"));
}

static void try_margins(dc_lab *lab) {
    int64_t whole = wrong_on_rough(lab, true, 1);
    int64_t inner = whole > 0 ? wrong_on_rough(lab, false, 1) : -1;
    const dc_region *region = &lab->study->result.contrasts[DC_ERROR_AT].region;
    dc_experiment e = {"margins",
                       "One step from a random field, and from the same with zeros near the edges.",
                       dc_say(lab, "Wrong cells: %" PRId64 " and %" PRId64 ".", whole, inner),
                       .cause = DC_CAUSE_BOUNDARY};
    if (inner > 0 ||
        (inner == 0 && (region->near_edge == region->cells || lab->suspect == DC_CAUSE_BOUNDARY)))
        dc_conclude(lab, e,
                    inner ? NULL
                          : "A field that is zero near the edges comes out right, and the wrong "
                            "cells of others lie there.");
}

void dc_try_fields(dc_lab *lab) {
    const dc_problem *exhibit = lab->problem;
    dc_problem roomy;
    if (lab->suspect == DC_CAUSE_SUBNORMAL_FLUSH || lab->suspect == DC_CAUSE_NAN_POLICY)
        try_ordinary_field(lab);
    if (dc_has_grounds(lab))
        return;
    if (dc_lab_ok(lab, make_roomy(exhibit, &roomy, &lab->inquiry.error))) {
        lab->problem = &roomy;
        try_impulses(lab);
        if (!dc_has_grounds(lab))
            try_margins(lab);
        lab->problem = exhibit;
    }
    dc_problem_free(&roomy);
}

/* A product with a power of two is exact, fused or not. Another order of adding still rounds. */
void dc_try_exact_products(dc_lab *lab) {
    dc_experiment e = {
        "exact-products",
        "The same with each weight rounded to a power of two, so that no product rounds.",
        .cause = DC_CAUSE_FMA_CONTRACTION};
    dc_subject subject = {.problem = dc_problem_like(lab->problem)};
    dc_error *error = &lab->inquiry.error;
    if (lab->recurs && !lab->problem->grid.is_wave && lab->suspect != DC_CAUSE_SUBNORMAL_FLUSH &&
        dc_lab_ok(lab, dc_arrays_copy(&subject.problem.inputs, &lab->problem->inputs, error))) {
        const dc_array *weights = dc_arrays_find(&subject.problem.inputs, "weights");
        for (int64_t i = 0; i < weights->count; i++)
            dc_put(weights, i, dc_get(weights, i) & ~(dc_smallest_normal(weights->dtype) - 1));
        int tries = dc_lab_tries(lab, 1);
        dc_showing showing = dc_problem_prepare(&subject.problem, NULL, error) == DC_OK
                                 ? dc_lab_shows(lab, &subject, &lab->repetition, tries)
                                 : DC_NOT_RUN;
        e.result = dc_say_showing(lab, showing, tries);
        if (showing == DC_CLEAN)
            dc_conclude(lab, e,
                        "The difference goes once no product rounds, as it would not if the order "
                        "of adding changed. So the products round in two ways, as they do with and "
                        "without fused multiply-adds.");
        e.cause = lab->suspect == DC_CAUSE_REORDERING ? lab->suspect : e.cause;
        if (showing == DC_SHOWS)
            dc_conclude(lab, e,
                        e.cause == DC_CAUSE_REORDERING
                            ? "Every cell is within its bound, and the bits vary even where no "
                              "product rounds, so the order of adding does."
                            : NULL);
    }
    dc_subject_free(&subject);
}
