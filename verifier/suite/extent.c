/* How many cases a selection asks for, found by multiplying and before any is made. Those that turn
 * out not to apply, such as subnormal integers, count too. */
#include "verifier/base/limit.h"
#include "verifier/suite/plan.h"

#include <math.h>

static dc_status count_member(void *user, const char *input, const char *summary, dc_error *error) {
    (void)input, (void)summary, (void)error;
    ++*(double *)user;
    return DC_OK;
}

typedef struct tally {
    const dc_generator *generator;
    const char *op;
    const dc_items *inputs;
    double count;
} tally;

static dc_status count_set(void *user, const char *set, const char *summary, dc_error *error) {
    (void)summary;
    tally *t = user;
    double uses = 0;
    double members = 0;
    for (int i = 0; i < t->inputs->count; i++)
        uses += strcmp(((dc_word *)t->inputs->at[i])->text, set) == 0;
    if (uses > 0)
        DC_TRY(t->generator->each_member(set, t->op, count_member, &members, error));
    t->count += uses * (members - 1);
    return DC_OK;
}

static dc_status count_inputs(const dc_plan *plan, const dc_selection *s, const dc_operation *op,
                              double *count, dc_error *error) {
    void *standard = &(dc_word){.text = "standard"};
    dc_items usual = {&standard, 1};
    const dc_items *inputs = plan->full && s->full_inputs.count ? &s->full_inputs : &s->inputs;
    inputs = inputs->count ? inputs : &usual;
    tally t = {plan->registry->generator, op->name, inputs, inputs->count};
    if (s->inputs.count || !(s->arrays.count || s->axes.count || plan->timed))
        DC_TRY(t.generator->each_set(count_set, &t, error));
    *count = fmax(fmax(t.count, s->simulated_inputs.count), 1);
    if (op->collective || s->timing.weak)
        *count *= fmax(s->regimen.configurations, 1);
    return DC_OK;
}

/* Of data types, or of reductions: those asked for, or else the kernel's. 0 stands for all. */
static double count_choices(uint32_t asked, uint32_t own, int all) {
    return asked || own ? fmin(__builtin_popcount(asked ? asked : own), all) : all;
}

static double count_variants(const dc_plan *plan, const dc_selection *s,
                             const dc_kernel_info *kernel) {
    bool has_one = s->arrays.count || plan->timed || dc_is_foreign(s);
    return count_choices(s->arrays.count ? 1 : s->dtypes, has_one ? 1 : kernel->dtypes, DC_U64) *
           count_choices(s->reductions, has_one ? 1 : kernel->reductions, DC_XOR - DC_SUM + 1);
}

static dc_status count_matrix(dc_plan *plan, const dc_selection *s, const dc_selection *filter,
                              double *count, dc_error *error) {
    dc_items kernels = {0};
    if (!dc_is_foreign(s))
        DC_TRY(dc_plan_kernels(plan, s, &kernels, error));
    for (const dc_operation *const *op = dc_operations; *op; op++) {
        double variants = 0;
        double inputs = 0;
        for (int k = 0; k < kernels.count; k++) {
            const dc_kernel_info *kernel = kernels.at[k];
            if (strcmp(kernel->op, (*op)->name) == 0 && dc_filter_passes(filter, kernel))
                variants += count_variants(plan, s, kernel);
        }
        if (dc_is_foreign(s) && (!s->ops.count || dc_words_match(&s->ops, (*op)->name)))
            variants = count_variants(plan, s, &(dc_kernel_info){0});
        if (variants > 0)
            DC_TRY(count_inputs(plan, s, *op, &inputs, error));
        /* A command has one operation. */
        *count = dc_is_foreign(s) ? fmax(*count, variants * inputs) : *count + variants * inputs;
    }
    return DC_OK;
}

dc_status dc_plan_admit(dc_plan *plan, const dc_selection *selection, const dc_selection *filter,
                        dc_error *error) {
    const dc_items *lists[] = {&selection->params, &selection->options, &selection->axes};
    double count = 0;
    DC_TRY(count_matrix(plan, selection, filter, &count, error));
    for (int i = 0; count > 0 && i < DC_COUNT(lists); i++) {
        double combinations;
        DC_TRY(dc_count_combinations(lists[i], &combinations, error));
        count *= combinations;
    }
    plan->asked += count;
    return dc_at(selection->place,
                 dc_limit_check(DC_LIMIT_CASES, plan->asked, error, "%s for %.15g cases",
                                selection->place ? "up to here, the suite asks" : "the options ask",
                                plan->asked),
                 error);
}
