/* Crosses a selection's kernels with its sources. */
#include "verifier/suite/plan.h"

#include "verifier/base/limit.h"

enum {
    FLOATS = DC_BIT(DC_F16) | DC_BIT(DC_BF16) | DC_BIT(DC_F32) | DC_BIT(DC_F64),
    BITWISE = DC_BIT(DC_AND) | DC_BIT(DC_OR) | DC_BIT(DC_XOR)
};

/* Unless the user asks for more, since a launcher's allocation may be small. */
enum { MOST_PES_IN_A_JOB = 8 };

static uint32_t or_all(uint32_t set) {
    return set ? set : UINT32_MAX;
}

dc_status dc_plan_combinations(dc_plan *plan, const dc_items *words, dc_items *combinations,
                               dc_error *error) {
    dc_pool *pool = &plan->pool;
    double count;
    DC_TRY(dc_count_combinations(words, &count, error));
    DC_TRY(
        dc_limit_check(DC_LIMIT_CASES, count, error, "the listed values make %.15g cases", count));
    DC_TRY(dc_items_add(pool, combinations, dc_pool_new(pool, sizeof(dc_settings)), error));
    for (int i = 0; i < words->count; i++) {
        const char *name = ((dc_word *)words->at[i])->name;
        dc_items crossed = {0};
        if (combinations->count && dc_settings_get(combinations->at[0], name))
            continue;
        for (int j = i; j < words->count; j++) {
            const dc_word *word = words->at[j];
            for (int k = 0; strcmp(word->name, name) == 0 && k < combinations->count; k++) {
                dc_settings *copy = dc_pool_copy(pool, combinations->at[k], sizeof *copy);
                DC_TRY(dc_items_add(pool, &crossed, copy, error));
                DC_TRY(dc_at(word->place, dc_settings_set(copy, name, word->text, error), error));
            }
        }
        *combinations = crossed;
    }
    return DC_OK;
}

static dc_status check_options(const dc_selection *selection, const dc_items *kernels,
                               dc_error *error) {
    for (int i = 0; i < selection->options.count; i++) {
        const dc_word *option = selection->options.at[i];
        const char *example = "";
        bool known = false;
        for (int k = 0; k < kernels->count; k++) {
            const dc_kernel_info *kernel = kernels->at[k];
            known |= dc_in_list(kernel->options, option->name);
            example = *kernel->options ? kernel->options : example;
        }
        if (!known)
            return dc_at(option->place,
                         DC_BAD(error, "no selected kernel has the option '%s' (known: %s)",
                                option->name, *example ? example : "none"),
                         error);
    }
    return DC_OK;
}

static dc_status check_selection(const dc_selection *selection, const dc_items *kernels,
                                 dc_error *error) {
    uint32_t bitwise = selection->reductions & BITWISE;
    if (selection->arrays.count && selection->inputs.count)
        return dc_at(selection->place, DC_BAD(error, "give either arrays or inputs, not both"),
                     error);
    if (bitwise && selection->dtypes && !(selection->dtypes & ~FLOATS))
        return dc_at(selection->place,
                     DC_BAD(error, "the bitwise reduction '%s' needs integers, not %s",
                            dc_reduce_names[__builtin_ctz(bitwise)],
                            dc_dtype_names[__builtin_ctz(selection->dtypes)]),
                     error);
    return check_options(selection, kernels, error);
}

static dc_status find_planted(dc_plan *plan, const dc_selection *selection, dc_case *c,
                              dc_error *error) {
    for (int i = 0; i < plan->planted.count; i++) {
        c->planted = plan->planted.at[i];
        if (c->planted->kernel == c->kernel && c->planted->cause == selection->planted_cause)
            return DC_OK;
    }
    dc_planted planted = {c->kernel, selection->planted_cause, false};
    c->planted = dc_pool_copy(&plan->pool, &planted, sizeof planted);
    return dc_items_add(&plan->pool, &plan->planted, c->planted, error);
}

/* A type or reduction that the kernel lacks makes a skipped case if the user asked for it, and
 * otherwise no case. */
static bool is_wanted(const dc_selection *selection, const dc_selection *filter,
                      const dc_kernel_info *kernel, const dc_recipe *recipe) {
    bool arrays = selection->arrays.count;
    bool reduces = strcmp(kernel->op, "custom") != 0;
    uint32_t dtypes = or_all(selection->dtypes || arrays ? 0 : kernel->dtypes);
    uint32_t reductions = or_all(selection->reductions || arrays ? 0 : kernel->reductions);
    return (dtypes & or_all(filter->dtypes) & DC_BIT(recipe->dtype)) &&
           (!reduces || reductions & or_all(filter->reductions) & DC_BIT(recipe->reduce));
}

static dc_status add_kernel(dc_plan *plan, const dc_selection *selection,
                            const dc_selection *filter, const dc_kernel_info *kernel,
                            const dc_items *points, dc_error *error) {
    dc_items own_options = {0};
    dc_items combinations = {0};
    for (int i = 0; i < selection->options.count; i++)
        if (dc_in_list(kernel->options, ((dc_word *)selection->options.at[i])->name))
            DC_TRY(dc_items_add(&plan->pool, &own_options, selection->options.at[i], error));
    DC_TRY(dc_plan_combinations(plan, &own_options, &combinations, error));
    for (int p = 0; p < points->count; p++) {
        const dc_point *point = points->at[p];
        bool is_too_wide = kernel->interface[0] && point->from_set &&
                           !selection->regimen.configurations &&
                           point->batch->source.pes > MOST_PES_IN_A_JOB;
        if (is_too_wide || !is_wanted(selection, filter, kernel, &point->batch->source.recipe))
            continue;
        for (int i = 0; i < combinations.count; i++) {
            dc_case *c;
            DC_TRY(
                dc_at(selection->place,
                      dc_plan_case(plan, selection, kernel, point, combinations.at[i], &c, error),
                      error));
            if (selection->planted)
                DC_TRY(find_planted(plan, selection, c, error));
        }
    }
    return DC_OK;
}

bool dc_filter_passes(const dc_selection *filter, const dc_kernel_info *kernel) {
    return !filter || ((!filter->kernels.count || dc_words_match(&filter->kernels, kernel->name)) &&
                       (!filter->ops.count || dc_words_match(&filter->ops, kernel->op)));
}

static dc_status keep_kernels(dc_plan *plan, const dc_selection *selection,
                              const dc_selection *filter, const dc_items *named, dc_items *kept,
                              dc_error *error) {
    for (int k = 0; k < named->count; k++) {
        dc_site site = {.device = ""};
        if (!dc_filter_passes(filter, named->at[k]))
            continue;
        if (selection->only_simulated || selection->never_simulated)
            DC_TRY(dc_plan_site(plan, &selection->regimen, named->at[k], &site, error));
        if (!(strcmp(site.device, "sim") == 0 ? selection->never_simulated
                                              : selection->only_simulated))
            DC_TRY(dc_items_add(&plan->pool, kept, named->at[k], error));
    }
    return DC_OK;
}

/* Leaves in `why_not` the reason why an input gave no case, if one did not. */
static dc_status add_operation(dc_plan *plan, const dc_selection *selection,
                               const dc_selection *filter, const dc_operation *op,
                               const dc_items *kernels, bool *used, dc_error *why_not,
                               dc_error *error) {
    dc_items own = {0};
    dc_items points = {0};
    uint32_t dtypes = selection->dtypes;
    uint32_t reductions = selection->reductions;
    for (int k = 0; k < kernels->count; k++) {
        dc_kernel_info *kernel = kernels->at[k];
        if (strcmp(kernel->op, op->name) != 0)
            continue;
        DC_TRY(dc_items_add(&plan->pool, &own, kernel, error));
        dtypes |= selection->dtypes ? 0 : or_all(kernel->dtypes);
        reductions |= selection->reductions ? 0 : or_all(kernel->reductions);
    }
    if (!own.count)
        return DC_OK;
    DC_TRY(dc_plan_points(plan, selection, op, dtypes, reductions, &points, used, error));
    if (*error->message)
        *why_not = *error;
    for (int k = 0; k < own.count; k++)
        DC_TRY(add_kernel(plan, selection, filter, own.at[k], &points, error));
    return DC_OK;
}

dc_status dc_plan_add(dc_plan *plan, const dc_selection *given, const dc_selection *filter,
                      dc_error *error) {
    static const dc_selection everything;
    dc_selection settled = *given;
    const dc_selection *selection = &settled;
    dc_items named = {0};
    dc_items kernels = {0};
    dc_error why_not = {"it has none for these kernels"};
    filter = filter ? filter : &everything;
    if (!given->station && (plan->timed || given->axes.count || given->simulated_inputs.count ||
                            given->full_inputs.count || given->timing.weak))
        return dc_plan_axes(plan, given, filter, error);
    if (selection->name && !dc_is_foreign(selection))
        return dc_at(
            selection->place,
            DC_BAD(error, "a name is for a command, and there is none; `kernel` selects kernels"),
            error);
    DC_TRY(
        dc_is_foreign(selection)
            ? dc_at(selection->place, dc_plan_foreign(plan, &settled, filter, &named, error), error)
            : dc_plan_kernels(plan, selection, &named, error));
    if (!named.count)
        return DC_OK;
    DC_TRY(check_selection(selection, &named, error));
    DC_TRY(dc_at(selection->place, dc_plan_check_device(plan, &selection->regimen, error), error));
    DC_TRY(keep_kernels(plan, selection, filter, &named, &kernels, error));

    bool *used = dc_pool_new(&plan->pool, (size_t)selection->inputs.count);
    if (!used)
        return DC_NO_MEMORY(error);
    for (const dc_operation *const *op = dc_operations; *op; op++)
        DC_TRY(add_operation(plan, selection, filter, *op, &kernels, used, &why_not, error));
    for (int i = 0; kernels.count == named.count && i < selection->inputs.count; i++) {
        const dc_word *input = selection->inputs.at[i];
        if (!used[i])
            return dc_at(
                input->place,
                DC_BAD(error, "the input '%s' gives no case: %s", input->text, why_not.message),
                error);
    }
    return DC_OK;
}

void dc_plan_free(dc_plan *plan) {
    for (int i = 0; i < plan->loaded.count; i++)
        dc_arrays_free(plan->loaded.at[i]);
    dc_index_free(&plan->batch_numbers);
    dc_index_free(&plan->case_numbers);
    dc_pool_free(&plan->pool);
}
