/* `vary`, `weak`, and inputs that go by the device: each makes several selections out of one. */
#include "verifier/suite/plan.h"

#include <inttypes.h>

dc_status dc_plan_stations(dc_plan *plan, dc_selection *selection, dc_items *stations,
                           dc_error *error) {
    dc_items axes = {0};
    dc_items combinations = {0};
    bool has_own_workers = false;
    for (int i = 0; i < selection->axes.count; i++) {
        dc_word *word = selection->axes.at[i];
        bool is_workers = strcmp(word->name, "workers") == 0;
        selection->regimen.configurations *= has_own_workers || !is_workers;
        has_own_workers |= is_workers;
        DC_TRY(dc_at(word->place,
                     is_workers ? dc_selection_set(&plan->pool, selection, "workers", word->text,
                                                   word->place, error)
                                : dc_items_add(&plan->pool, &axes, word, error),
                     error));
    }
    if (selection->timing.weak && selection->regimen.configurations < 2)
        return DC_BAD(error, "weak scaling needs several worker counts, as in --workers 1,2,4");
    DC_TRY(dc_plan_combinations(plan, &axes, &combinations, error));
    for (int i = 0; i < combinations.count; i++) {
        dc_station station = {selection->timing,
                              selection->regimen.reps,
                              selection->regimen.configurations,
                              "",
                              axes.count ? ((dc_word *)axes.at[0])->name : NULL,
                              *(dc_settings *)combinations.at[i]};
        DC_TRY(dc_items_add(&plan->pool, stations,
                            dc_pool_copy(&plan->pool, &station, sizeof station), error));
    }
    return DC_OK;
}

dc_status dc_scale_weakly(const char *name, const char *value, int workers, dc_short_text *scaled,
                          dc_error *error) {
    int64_t first;
    if (!value)
        return DC_BAD(error, "--weak %s needs its value for one worker, as in --vary %s=100000",
                      name, name);
    int length = (int)strcspn(value, "x");
    dc_print(scaled->text, sizeof scaled->text, "%.*s", length, value);
    DC_TRY(dc_parse_int(name, scaled->text, 1, INT64_MAX / DC_MAX_WORKERS, &first, error));
    dc_print(scaled->text, sizeof scaled->text, "%" PRId64 "%s", first * workers, value + length);
    return DC_OK;
}

static dc_status match_name(void *user, const char *name, const char *summary, dc_error *error) {
    (void)summary, (void)error;
    const char **wanted = user;
    *wanted = *wanted && strcmp(*wanted, name) == 0 ? NULL : *wanted;
    return DC_OK;
}

static const char *value_of(const dc_items *words, const char *name) {
    for (int i = 0; i < words->count; i++)
        if (strcmp(((dc_word *)words->at[i])->name, name) == 0)
            return ((dc_word *)words->at[i])->text;
    return NULL;
}

/* In a new list, since selections share theirs. */
static dc_status replace_named(dc_pool *pool, dc_items *words, const char *name, const char *value,
                               dc_error *error) {
    dc_items old = *words;
    *words = (dc_items){0};
    for (int i = 0; i < old.count; i++)
        if (strcmp(((dc_word *)old.at[i])->name, name) != 0)
            DC_TRY(dc_items_add(pool, words, old.at[i], error));
    return dc_words_add(pool, words, name, value, NULL, error);
}

/* Of two settings with one name, an input keeps the later. */
static dc_status set_input(dc_pool *pool, dc_selection *s, const char *text, dc_error *error) {
    s->inputs = (dc_items){0};
    return text ? dc_words_add(pool, &s->inputs, NULL, text, s->place, error) : DC_NO_MEMORY(error);
}

static const char *input_of(const dc_selection *s) {
    return s->inputs.count ? ((dc_word *)s->inputs.at[0])->text : NULL;
}

/* A name that the selection has as an option or a parameter stays one. */
static dc_status set_axis(dc_plan *plan, dc_selection *s, const dc_operation *op, const char *name,
                          const char *value, dc_error *error) {
    const char *input = input_of(s);
    const char *unmatched = name;
    if (dc_in_list("dtype,reduce", name)) {
        *(*name == 'd' ? &s->dtypes : &s->reductions) = 0;
        return dc_selection_set(&plan->pool, s, name, value, s->place, error);
    }
    DC_TRY(plan->registry->generator->each_setting(match_name, &unmatched, error));
    bool is_setting = input && !unmatched && !value_of(&s->params, name);
    if (value_of(&s->options, name) ||
        !(is_setting || op->opaque || dc_operation_has_param(op, name)))
        return replace_named(&plan->pool, &s->options, name, value, error);
    if (!is_setting)
        return replace_named(&plan->pool, &s->params, name, value, error);
    return set_input(
        &plan->pool, s,
        dc_pool_print(&plan->pool, "%s%s%s=%s", input, strchr(input, ':') ? "," : ":", name, value),
        error);
}

/* Its last value in the input, or else in the parameters or the options. */
static dc_short_text current_value(const dc_selection *s, const char *name) {
    const char *given =
        value_of(&s->params, name) ? value_of(&s->params, name) : value_of(&s->options, name);
    dc_short_text value = {""};
    size_t length = strlen(name);
    for (const char *at = s->inputs.count ? strchr(input_of(s), ':') : NULL; at;
         at = strchr(at + 1, ','))
        if (strncmp(at + 1, name, length) == 0 && at[1 + length] == '=')
            dc_print(value.text, sizeof value.text, "%.*s", (int)strcspn(at + length + 2, ","),
                     at + length + 2);
    if (given)
        dc_print(value.text, sizeof value.text, "%s", given);
    return value;
}

static dc_status add_station(dc_plan *plan, dc_selection s, const dc_operation *op,
                             const dc_selection *filter, dc_error *error) {
    const dc_settings *coordinates = &s.station->coordinates;
    const char *weak = s.timing.weak;
    for (int i = 0; i < coordinates->count; i++)
        DC_TRY(set_axis(plan, &s, op, dc_settings_name(coordinates, i),
                        dc_settings_value(coordinates, i), error));
    dc_short_text base = weak ? current_value(&s, weak) : (dc_short_text){""};
    for (int i = 0; weak && i < s.regimen.configurations; i++) {
        dc_selection one = s;
        dc_short_text scaled;
        one.regimen.configurations = 1;
        one.regimen.workers[0] = s.regimen.workers[i];
        DC_TRY(dc_scale_weakly(weak, *base.text ? base.text : NULL, s.regimen.workers[i], &scaled,
                               error));
        DC_TRY(set_axis(plan, &one, op, weak, scaled.text, error));
        DC_TRY(dc_plan_add(plan, &one, filter, error));
    }
    return weak ? DC_OK : dc_plan_add(plan, &s, filter, error);
}

/* `s` has one operation, and at most one input. */
static dc_status add_family(dc_plan *plan, dc_selection s, const dc_operation *op,
                            const dc_selection *filter, dc_error *error) {
    dc_items stations = {0};
    DC_TRY(dc_plan_stations(plan, &s, &stations, error));
    for (int i = 0; i < stations.count; i++) {
        dc_station *station = stations.at[i];
        station->family = s.inputs.count ? input_of(&s) : "";
        s.station = station;
        DC_TRY(add_station(plan, s, op, filter, error));
    }
    return DC_OK;
}

static dc_status add_inputs(dc_plan *plan, dc_selection s, const dc_operation *op,
                            const dc_selection *filter, dc_error *error) {
    dc_items inputs = s.only_simulated && s.simulated_inputs.count ? s.simulated_inputs : s.inputs;
    const char *usual = plan->registry->generator->for_timing(op->name, s.only_simulated);
    inputs = plan->full && s.full_inputs.count ? s.full_inputs : inputs;
    if (!inputs.count && !s.arrays.count && usual && (plan->timed || s.axes.count))
        DC_TRY(dc_words_add(&plan->pool, &inputs, NULL, usual, s.place, error));
    for (int i = 0; i < inputs.count; i++) {
        s.inputs = (dc_items){&inputs.at[i], 1};
        DC_TRY(add_family(plan, s, op, filter, error));
    }
    return inputs.count ? DC_OK : add_family(plan, s, op, filter, error);
}

/* Few calls are enough to check what is then timed, and they cannot show that its bits repeat. */
static void prepare_for_timing(dc_selection *s, const dc_selection *filter) {
    uint32_t unasked =
        (DC_BIT(DC_CHECK_REPEATABLE) | DC_BIT(DC_CHECK_INVARIANT)) & ~s->clauses.require;
    s->clauses.allow |= s->batching.count ? 0 : unasked;
    s->regimen.schedule = DC_FREE;
    if (!s->dtypes && !s->arrays.count)
        s->dtypes = filter->dtypes ? filter->dtypes : DC_BIT(DC_F32);
    if (!s->reductions)
        s->reductions = filter->reductions ? filter->reductions : DC_BIT(DC_SUM);
}

dc_status dc_plan_axes(dc_plan *plan, const dc_selection *selection, const dc_selection *filter,
                       dc_error *error) {
    dc_items kernels = {0};
    dc_selection s = *selection;
    if (plan->timed)
        prepare_for_timing(&s, filter);
    if (!dc_is_foreign(&s))
        DC_TRY(dc_plan_kernels(plan, &s, &kernels, error));
    else if (!s.ops.count)
        return dc_at(s.place, DC_BAD(error, "a command with axes needs its operation: add --op"),
                     error);
    for (const dc_operation *const *op = dc_operations; *op; op++) {
        bool is_named = !kernels.count && dc_words_match(&selection->ops, (*op)->name);
        for (int k = 0; k < kernels.count; k++)
            is_named |= strcmp(((dc_kernel_info *)kernels.at[k])->op, (*op)->name) == 0;
        s.ops = (dc_items){0};
        DC_TRY(dc_words_add(&plan->pool, &s.ops, NULL, (*op)->name, s.place, error));
        for (int simulated = 0; is_named && simulated < 2; simulated++) {
            s.only_simulated = simulated;
            s.never_simulated = !simulated;
            DC_TRY(add_inputs(plan, s, *op, filter, error));
        }
    }
    return DC_OK;
}
