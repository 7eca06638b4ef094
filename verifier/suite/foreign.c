/* A command or a function as the kernel of a selection. */
#include "verifier/suite/plan.h"

/* In a suite for other kernels, the operation is theirs. It is NULL if the filter leaves none. */
static dc_status choose_operation(dc_plan *plan, const dc_selection *selection,
                                  const dc_selection *filter, const dc_operation **chosen,
                                  dc_error *error) {
    dc_items replaced = {0};
    if (!selection->ops.count && selection->kernels.count + selection->plugins.count)
        DC_TRY(dc_plan_kernels(plan, selection, &replaced, error));
    for (const dc_operation *const *op = dc_operations; *op; op++) {
        bool named =
            selection->ops.count ? dc_words_match(&selection->ops, (*op)->name) : !replaced.count;
        for (int i = 0; i < replaced.count; i++)
            named |= strcmp(((dc_kernel_info *)replaced.at[i])->op, (*op)->name) == 0;
        if (!named || (filter->ops.count && !dc_words_match(&filter->ops, (*op)->name)))
            continue;
        if (*chosen)
            return DC_BAD(error,
                          "a %s computes one operation: name it with --op, as in --op "
                          "scatter, or --op custom for any other",
                          selection->function ? "function" : "command");
        *chosen = *op;
    }
    return DC_OK;
}

static dc_status describe_function(const dc_selection *selection, dc_kernel_info *kernel,
                                   dc_error *error) {
    const dc_function *function = kernel->function = selection->function;
    kernel->form = DC_FORM_FUNCTION;
    kernel->needs = function->needs;
    if (strlen(function->in_place) >= sizeof kernel->in_place)
        return DC_BAD(error, "`in_place` has at most %zu bytes", sizeof kernel->in_place - 1);
    dc_print(kernel->name, sizeof kernel->name, "function");
    dc_print(kernel->in_place, sizeof kernel->in_place, "%s", function->in_place);
    dc_print(kernel->version, sizeof kernel->version, "%s", function->version);
    for (int i = 0; i < selection->options.count; i++) {
        const char *name = ((dc_word *)selection->options.at[i])->name;
        if (!dc_in_list(kernel->options, name))
            dc_append(kernel->options, sizeof kernel->options, ",", "%s", name);
    }
    return DC_OK;
}

/* Of a list that may be far longer, keeps the names that mean something for the operation. */
static void keep_handles(const dc_operation *op, const char *list, dc_kernel_info *kernel) {
    const char *names[DC_COUNT(op->arrays) + DC_COUNT(op->params) + 1] = {"workers"};
    int count = 1;
    for (const dc_array_schema *array = op->arrays; array->name; array++)
        names[count++] = array->name;
    for (const dc_param_schema *param = op->params; param->name; param++)
        names[count++] = param->name;
    for (int i = 0; i < count; i++)
        if (dc_in_list(list, names[i]) || dc_in_list(kernel->needs, names[i]))
            dc_append(kernel->handles, sizeof kernel->handles, ",", "%s", names[i]);
}

dc_status dc_plan_foreign(dc_plan *plan, dc_selection *selection, const dc_selection *filter,
                          dc_items *kernels, dc_error *error) {
    const dc_operation *op = NULL;
    DC_TRY(choose_operation(plan, selection, filter, &op, error));
    if (!op)
        return DC_OK;
    dc_kernel_info *kernel = dc_pool_new(&plan->pool, sizeof *kernel);
    DC_TRY(dc_items_add(&plan->pool, kernels, kernel, error));
    dc_print(kernel->op, sizeof kernel->op, "%s", op->name);
    DC_TRY(selection->function ? describe_function(selection, kernel, error)
                               : plan->registry->read_command(&plan->pool, selection, op,
                                                              plan->bisecting, kernel, error));
    keep_handles(op, selection->function ? selection->function->handles : "", kernel);
    if (selection->name)
        dc_print(kernel->name, sizeof kernel->name, "%s", selection->name);
    /* It cannot say what it takes. */
    if (!selection->dtypes && !selection->arrays.count)
        selection->dtypes = filter->dtypes ? filter->dtypes : DC_BIT(DC_F32);
    if (!selection->reductions)
        selection->reductions = filter->reductions ? filter->reductions : DC_BIT(DC_SUM);
    return DC_OK;
}
