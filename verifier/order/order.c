/* From the whole group down to three of its terms, until something can be said. */
#include "verifier/order/order.h"

#include "verifier/base/clock.h"
#include "verifier/order/confirm.h"
#include "verifier/order/glimpse.h"
#include "verifier/order/recover.h"
#include "verifier/order/telling.h"

#include <math.h>
#include <string.h>

enum {
    CHEAP_TRIALS = 96,
    SIMULATED_TRIALS = 24,
    COSTLY_TRIALS = 12,
    STEADY_CALLS = 3,
    MOST_CALLS_A_QUESTION = 128
};

/* Each has the calls, and the share of the time, by which it must end. */
static const struct {
    int32_t terms;
    int64_t calls;
    double share;
} attempts[] = {{1 << 19, 12000, 0.8}, {64, 3000, 0.86}, {8, 400, 0.97}};

typedef struct search {
    dc_ordering *ordering;
    dc_pool *pool;
    dc_probe probe;
    dc_views views;
    dc_tree trees[2];
    dc_glimpse seen;
    double start, seconds;
    bool incomplete;
} search;

static void allow(search *s, int64_t calls, double share) {
    s->probe.last_call = s->probe.study->calls + calls;
    s->probe.deadline = s->start + share * s->seconds;
    s->probe.view = s->views.at[0];
    s->incomplete |= s->probe.halt == DC_HALT_MEMORY;
    s->probe.halt = DC_GOING;
}

/* By the kind of kernel and not by the clock, so that the result does not depend on the machine. */
static int trials_for(const dc_case *c) {
    if (c->kernel->form == DC_FORM_COMMAND)
        return COSTLY_TRIALS;
    return strcmp(c->site.device, "sim") == 0 ? SIMULATED_TRIALS : CHEAP_TRIALS;
}

static void describe(search *s) {
    dc_ordering *o = s->ordering;
    dc_probe *probe = &s->probe;
    dc_nodes nodes[2];
    o->terms = probe->all.count;
    if (o->terms < o->length) {
        o->places = dc_pool_copy(s->pool, probe->places, sizeof *o->places * (size_t)o->terms);
        s->incomplete |= !o->places;
    }
    for (int i = 0; i < o->tree_count && !s->incomplete; i++) {
        dc_shown_tree *shown = &o->trees[i];
        shown->output = s->views.at[o->confirmed ? i : 0].group;
        shown->repetition = s->views.at[i].repetition;
        shown->label =
            o->confirmed ? dc_view_label(probe->study, probe->problem, &s->views, i, s->pool) : "";
        if (dc_tree_nodes(&s->trees[i], &probe->pool, &nodes[i])) {
            shown->shape = dc_fold_tree(&nodes[i], &o->shapes, s->pool, &probe->pool);
            shown->words = dc_tree_words(&nodes[i], s->pool, &probe->pool);
        }
        s->incomplete |= !shown->label || !shown->words || shown->shape < 0;
    }
    if (o->tree_count == 2 && !s->incomplete) {
        o->difference = dc_contrast_trees(nodes, nodes + 1, probe->places, s->pool, &probe->pool);
        s->incomplete |= !o->difference;
    }
}

/* Each time that a tree fails its test, fewer things are taken for granted. */
static bool find_tree(search *s, dc_recovery *recovery, int index) {
    dc_probe *probe = &s->probe;
    const dc_boldness steady = {true, true, 0, INT32_MAX};
    /* Timing decides how large parts are joined, and seldom what happens within small ones. */
    const dc_boldness varying = {true, false, 1, probe->all.count / 32};
    const dc_boldness stages[] = {
        s->views.varies ? varying : steady, {true, false, 8, probe->all.count / 32}, {0}};
    probe->view = s->views.at[index];
    for (int i = 0; i < DC_COUNT(stages) && !probe->halt; i++) {

        if (i > 0 || !s->views.varies)
            *recovery = (dc_recovery){.probe = probe};
        recovery->boldness = stages[i];
        if (!dc_recover(recovery, &s->trees[index]))
            return false;
        /* So near the end, the time that is kept for smaller attempts is better spent here. */
        double deadline = probe->deadline;
        probe->deadline = s->start + s->seconds;
        bool confirmed = dc_confirm(probe, &s->trees[index], trials_for(probe->study->c),
                                    &s->ordering->trees[index]);
        probe->deadline = deadline;
        if (confirmed)
            return true;
    }
    return false;
}

/* What huge pairs do to a third term. In a tree, one of the three pairs leaves it. */
static int count_survivors(dc_probe *probe) {
    int32_t three[] = {0, probe->all.count / 2, probe->all.count - 1};
    int survivors = 0;
    for (int i = 0; i < 3; i++) {
        dc_set_pair(probe, three[i], three[(i + 1) % 3]);
        survivors += dc_mark_absorbed(probe, (dc_terms){three, 3}) < 3;
        if (survivors == 0 && i == 0)
            break;
    }
    return survivors;
}

/* Why the kernel has no tree that could be found, or NULL. */
static const char *find_obstacle(search *s) {
    dc_probe *probe = &s->probe;
    if (!dc_probe_calibrate(probe))
        return probe->problem->dtype == DC_F16 && (probe->capacity < 2 || s->ordering->is_mean)
                   ? "f16 has too little range to count the terms of this mean"
               : probe->problem->dtype == DC_F16
                   ? "a sum of subnormals that no order rounds came out wrong, so terms are "
                     "flushed, lost or counted twice"
                   : "a sum that no order rounds came out wrong, so terms are lost, counted twice "
                     "or changed";
    if (count_survivors(probe) == 3 && !s->views.varies)
        return "no small term is lost beside huge ones, wherever they stand, so the sum is exact, "
               "compensated or sorted by magnitude";
    return NULL;
}

static const char too_slow[] = "the whole group takes more time than the budget has";

static const char *why_halted(const search *s) {
    if (s->probe.halt == DC_HALT_ENDED)
        return dc_pool_print(s->pool, "the kernel did not return on a trial input: %s",
                             s->probe.study->last.message);
    if (s->probe.halt == DC_HALT_SPENT)
        return dc_now() > s->probe.deadline || dc_study_is_late(s->probe.study)
                   ? too_slow
                   : "no tree of the whole group was found within the limit on calls";
    return s->views.varies
               ? "no tree predicts the bits under one schedule, as when the values affect the "
                 "schedule"
               : "no tree predicts the bits, as when the sum is compensated, its order depends on "
                 "the values, or it rounds in an unusual way";
}

/* Whether the first view gives the same bits each time. */
static bool holds_still(search *s) {
    dc_study *study = s->probe.study;
    dc_hash first = {0};
    for (int i = 0; i < STEADY_CALLS && dc_now() < s->probe.deadline; i++) {
        if (!dc_study_call(study, s->probe.problem, &s->views.at[0].repetition) ||
            study->last.seeded)
            return true;
        if (i > 0 && !dc_hash_equal(first, dc_study_hash(study)))
            return false;
        first = dc_study_hash(study);
    }
    return true;
}

/* Even the plainest trees take about this many calls. */
static bool has_time_for(const search *s, int32_t terms) {
    const dc_study *study = s->probe.study;
    double calls = s->views.count * (COSTLY_TRIALS + 3 * log2(terms));
    return dc_now() + calls * study->seconds / (double)study->calls < s->start + s->seconds;
}

/* Returns whether a smaller attempt could do better. */
static bool attempt(search *s, int32_t terms) {
    dc_ordering *o = s->ordering;
    dc_probe *probe = &s->probe;
    dc_recovery recovery = {.probe = probe};
    if (!dc_probe_select(probe, terms))
        return false;
    const char *obstacle = probe->capacity ? NULL : find_obstacle(s);
    if (obstacle && !probe->halt) {
        o->reason = obstacle;
        return false;
    }
    if (terms > attempts[DC_COUNT(attempts) - 1].terms && !probe->halt && !has_time_for(s, terms)) {
        o->reason = o->reason ? o->reason : too_slow;
        return true;
    }
    if (terms / MOST_CALLS_A_QUESTION > probe->capacity && !probe->halt)
        probe->halt = DC_HALT_SPENT;
    int found = 0;
    while (found < s->views.count && find_tree(s, &recovery, found))
        found++;
    if (!found) {
        o->reason = o->reason ? o->reason : why_halted(s);
        /* What is wrong for the whole group must not be hidden by a sample that happens to fit. */
        return probe->halt == DC_HALT_SPENT;
    }
    const dc_arithmetic *a = &o->trees[0].arithmetic;
    int narrowest =
        a->inner && dc_accumulator_precision(a->inner) < dc_accumulator_precision(a->accumulator)
            ? a->inner
            : a->accumulator;
    o->accumulator = narrowest == DC_EXTENDED ? DC_DTYPE_NONE : (dc_dtype)narrowest;
    o->confirmed = true;
    o->tree_count = found;
    if (found < s->views.count && !o->reason)
        o->reason = probe->halt == DC_HALT_SPENT
                        ? "the bits vary, but a second tree was not found within the budget"
                        : "the bits vary, but no second tree could be confirmed";
    if (terms < o->length && !o->reason)
        o->reason = "the whole group is too long";
    describe(s);
    return false;
}

static void glimpse(search *s) {
    dc_ordering *o = s->ordering;
    allow(s, 400, 1);
    if (!dc_glimpse_orders(&s->probe, &s->views, &s->seen))
        return;
    o->tree_count = 2;
    for (int i = 0; i < 2; i++) {
        s->trees[i] = (dc_tree){3, s->seen.steps[i]};
        o->trees[i] = (dc_shown_tree){.arithmetic = s->seen.arithmetic};
    }
    describe(s);
}

static void look(search *s) {
    dc_ordering *o = s->ordering;
    const dc_problem *problem = s->probe.problem;
    o->trees[0].output = s->views.at[0].group;
    o->length = dc_group_terms(problem, s->views.at[0].group);
    o->has_initial = dc_group_has_self(problem, s->views.at[0].group);
    if (o->length < 3) {
        o->reason = "fewer than three terms can be added in only one way";
        return;
    }
    allow(s, 0, attempts[0].share);
    if (s->views.varies && !holds_still(s))
        o->reason = "each call can have another order, and a whole tree takes many calls";
    for (int i = 0, more = !o->reason; more && i < DC_COUNT(attempts); i++) {
        if (i > 0 ? attempts[i].terms >= o->length : attempts[i].terms < o->length)
            continue;
        allow(s, attempts[i].calls * s->views.count, attempts[i].share);
        more = attempt(s, attempts[i].terms < o->length ? attempts[i].terms : (int32_t)o->length);
    }
    if (!o->tree_count && s->views.varies && s->probe.halt != DC_HALT_ENDED)
        glimpse(s);
    else if (s->views.varies && s->views.count == 1 && !o->reason)
        o->reason = "the kernel's bits vary, but no second tree was seen for this group";
}

dc_status dc_find_ordering(dc_study *study, double seconds, dc_explanation *explanation,
                           dc_error *error) {
    const dc_problem *problem = study->exhibit ? &study->exhibit->subject.problem : NULL;
    dc_kernel_form form = study->c->kernel->form;
    if (!problem || study->fault == DC_FAULT_DEATH || !problem->op || problem->op->on_grid ||
        problem->op->opaque || !problem->groups.count || form == DC_FORM_RECORDED ||
        form == DC_FORM_PROGRAM || !dc_types[problem->dtype].is_float ||
        (problem->reduce != DC_SUM && problem->reduce != DC_MEAN))
        return DC_OK;
    search s = {.ordering = dc_pool_new(&explanation->pool, sizeof(dc_ordering)),
                .pool = &explanation->pool,
                .probe = {.study = study, .problem = problem},
                .start = dc_now(),
                .seconds = seconds};
    int64_t calls = study->calls;
    if (!s.ordering)
        return DC_NO_MEMORY(error);
    s.ordering->is_mean = problem->reduce == DC_MEAN;
    /* A kernel that hangs on a trial input must not outlast the budget by much. */
    double timeout = study->timeout;
    study->timeout = fmin(timeout > 0 ? timeout : study->c->regimen.timeout, fmax(seconds, 1));
    dc_status status = dc_choose_views(study, problem, s.start + seconds / 4, &s.views, error);
    if (status == DC_OK)
        look(&s);
    study->timeout = timeout;
    dc_pool_free(&s.probe.pool);
    DC_TRY(status);
    if (s.incomplete || s.probe.halt == DC_HALT_MEMORY)
        return DC_NO_MEMORY(error);
    s.ordering->calls = study->calls - calls;
    s.ordering->seconds = dc_now() - s.start;
    explanation->ordering = s.ordering;
    return DC_OK;
}
