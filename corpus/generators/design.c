/* An input's name and settings, read into a design. */
#include "corpus/generators/design.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_N = 1000,
    DEFAULT_PES = 4,
    MOST_PES = 1024,
    TERMS_PER_GROUP = 8,
    COPIES = 9,
    MOST_NAMES = 48
};

static const struct {
    const char *name;
    const char *summary;
} settings[] = {
    {"n", "elements along the reduced axis; for allreduce, on each PE (1000)"},
    {"pes", "for allreduce: the number of PEs (each of --workers, or else 4)"},
    {"values", "the kind of values, for an input named after a layout (uniform)"},
    {"layout", "the layout, for an input named after its values (spread); gives a scan keys"},
    {"groups", "targets, segments or runs (n / 8)"},
    {"spread", "for concentrated: the half-width, as a share of the groups (0.02)"},
    {"condition", "for cancelling: the condition number (1e6)"},
    {"at", "for nan, inf, zeros and huge-pair: one position in each group, and no probes"},
    {"batch", "for reduce and scatter: a dimension before the reduced one"},
    {"inner", "for reduce and scatter: a dimension after it"},
    {"shared-index", "for scatter with batch or inner: one index for all the lines (false)"},
    {"initial", "for scatter: also makes `initial` (false)"},
};

dc_status dc_inputs_each_setting(dc_visit visit, void *user, dc_error *error) {
    for (int i = 0; i < DC_COUNT(settings); i++)
        DC_TRY(visit(user, settings[i].name, settings[i].summary, error));
    return DC_OK;
}

dc_status dc_inputs_each_name(dc_visit visit, void *user, dc_error *error) {
    for (const dc_values_kind *kind = dc_values_kinds; kind->name; kind++)
        DC_TRY(visit(user, kind->name, kind->summary, error));
    for (const dc_layout *layout = dc_layouts; layout->name; layout++)
        DC_TRY(visit(user, layout->name, layout->summary, error));
    return DC_OK;
}

dc_status dc_collect_name(void *user, const char *name, const char *summary, dc_error *error) {
    (void)summary;
    (void)error;
    const char **names = user;
    while (*names)
        names++;
    *names = name;
    return DC_OK;
}

static dc_status read_names(const dc_recipe *recipe, dc_design *design, dc_error *error) {
    const char *names[MOST_NAMES] = {0};
    const char *values = dc_settings_get(&recipe->settings, "values");
    const char *layout = dc_settings_get(&recipe->settings, "layout");
    int kinds = 0;
    int index;
    while (dc_values_kinds[kinds].name)
        kinds++;
    DC_TRY(dc_inputs_each_name(dc_collect_name, names, error));

    DC_TRY(dc_parse_name("input", recipe->name, names, &index, error));

    if (index < kinds ? values != NULL : layout != NULL)
        return DC_BAD(error, "the name '%s' already sets '%s'", recipe->name,
                      index < kinds ? "values" : "layout");
    *(index < kinds ? &values : &layout) = recipe->name;
    if (layout) {
        DC_TRY(dc_parse_name("layout", layout, names + kinds, &index, error));
        design->layout = &dc_layouts[index];
    }
    names[kinds] = NULL;
    DC_TRY(dc_parse_name("kind of values", values ? values : "uniform", names, &index, error));
    design->values = &dc_values_kinds[index];
    return DC_OK;
}

/* Each of these leaves `*value` alone if the setting is absent, and otherwise respells it. */

static dc_status read_int(dc_recipe *recipe, const char *name, int64_t least, int64_t *value,
                          dc_error *error) {
    const char *word = dc_settings_get(&recipe->settings, name);
    if (!word)
        return DC_OK;
    DC_TRY(dc_parse_int(name, word, least, INT64_C(1) << 48, value, error));
    return dc_settings_set_int(&recipe->settings, name, *value, error);
}

static dc_status read_real(dc_recipe *recipe, const char *name, double least, double most,
                           double *value, dc_error *error) {
    const char *word = dc_settings_get(&recipe->settings, name);
    if (!word)
        return DC_OK;
    DC_TRY(dc_parse_real(name, word, least, most, value, error));
    return dc_settings_set(&recipe->settings, name,
                           dc_value_text(DC_F64, dc_encode(DC_F64, *value)).text, error);
}

static dc_status read_bool(dc_recipe *recipe, const char *name, bool *value, dc_error *error) {
    const char *word = dc_settings_get(&recipe->settings, name);
    if (!word)
        return DC_OK;
    DC_TRY(dc_parse_bool(name, word, value, error));
    return dc_settings_set(&recipe->settings, name, *value ? "true" : NULL, error);
}

static dc_status read_settings(dc_recipe *recipe, dc_design *design, dc_error *error) {
    const char *names[MOST_NAMES] = {0};
    DC_TRY(dc_inputs_each_setting(dc_collect_name, names, error));
    for (int i = 0, index; i < recipe->settings.count; i++)
        DC_TRY(
            dc_parse_name("setting", dc_settings_name(&recipe->settings, i), names, &index, error));
    DC_TRY(read_int(recipe, "n", 0, &design->n, error));
    DC_TRY(read_int(recipe, "groups", 1, &design->groups, error));
    DC_TRY(read_int(recipe, "pes", 1, &design->pes, error));
    DC_TRY(read_int(recipe, "at", 0, &design->at, error));
    DC_TRY(read_int(recipe, "batch", 0, &design->batch, error));
    design->has_batch = dc_settings_get(&recipe->settings, "batch") != NULL;
    DC_TRY(read_int(recipe, "inner", 1, &design->inner, error));
    DC_TRY(read_real(recipe, "spread", 0, 0.5, &design->spread, error));
    DC_TRY(read_real(recipe, "condition", 1, 1e300, &design->condition, error));
    DC_TRY(read_bool(recipe, "initial", &design->initial, error));
    DC_TRY(read_bool(recipe, "shared-index", &design->shared_index, error));
    return dc_settings_set_int(&recipe->settings, "n", design->n, error);
}

static bool is_op(const dc_design *design, const char *name) {
    return strcmp(design->op, name) == 0;
}

static int64_t param_or(const dc_recipe *recipe, const char *name, int64_t absent) {
    const char *text = dc_settings_get(&recipe->params, name);
    return text ? strtoll(text, NULL, 10) : absent;
}

/* Leaves the team empty if it does not fit. */
static dc_status fill_in_team(dc_recipe *recipe, dc_design *design, dc_error *error) {
    if (design->pes > MOST_PES)
        return DC_BAD(error, "there can be 1 to %d PEs", MOST_PES);
    design->pes = design->pes ? design->pes : DEFAULT_PES;
    design->batch = param_or(recipe, "calls", 0);
    design->groups = 1;
    int64_t start = design->team.start = param_or(recipe, "start", 0);
    int64_t stride = design->team.stride = param_or(recipe, "stride", 1);
    int64_t fit =
        start < design->pes && stride <= MOST_PES ? (design->pes - 1 - start) / stride + 1 : 0;
    design->team.size = param_or(recipe, "size", fit) <= fit ? param_or(recipe, "size", fit) : 0;
    return dc_settings_set_int(&recipe->settings, "pes", design->pes, error);
}

static dc_status fill_in(dc_recipe *recipe, dc_design *design, dc_error *error) {
    if (is_op(design, "allreduce"))
        return fill_in_team(recipe, design, error);
    const char *size = dc_settings_get(&recipe->params, "size");
    bool copies = strcmp(design->values->name, "repeated") == 0;
    if (size) {
        int64_t targets = strtoll(size, NULL, 10);
        if (targets == 0 || (design->groups && design->groups != targets))
            return DC_BAD(error,
                          "size=%s does not fit: a generated scatter has 'groups' targets, "
                          "and at least one",
                          size);
        design->groups = targets;
    }
    if (is_op(design, "reduce") && copies && !design->has_batch && !design->inner) {
        design->batch = COPIES;
        design->has_batch = true;
    }
    if (!design->layout && !is_op(design, "reduce") && (copies || !is_op(design, "scan")))
        design->layout = dc_layout_named(copies ? "sorted" : "spread");
    if (!design->groups)
        design->groups = !design->layout ? 1 : copies ? COPIES : design->n / TERMS_PER_GROUP + 1;
    return DC_OK;
}

static bool has(const dc_recipe *recipe, const char *setting) {
    return dc_settings_get(&recipe->settings, setting);
}

/* A setting that changes nothing would leave the user believing that it had been tested. */
static dc_status check_use(const dc_recipe *recipe, const dc_design *design, dc_error *error) {
    bool concentrated = design->layout && strcmp(design->layout->name, "concentrated") == 0;
    const char *idle = NULL;
    if (has(recipe, "spread") && !concentrated)
        idle = "spread";
    if (has(recipe, "condition") && strcmp(design->values->name, "cancelling") != 0)
        idle = "condition";
    if (has(recipe, "at") && !design->values->placed)
        idle = "at";
    return idle ? DC_BAD(error, "'%s' has no effect here; see `detcheck list inputs`", idle)
                : DC_OK;
}

static const char *why_not_collective(const dc_recipe *recipe, const dc_design *design) {
    if (design->layout || design->initial || design->shared_index || has(recipe, "groups") ||
        has(recipe, "batch") || has(recipe, "inner"))
        return "allreduce has one group for each column: its shape comes from 'n', 'pes' and "
               "'calls'";
    return design->team.size ? NULL : "the team does not fit into that number of PEs";
}

static const char *why_not(const dc_recipe *recipe, const dc_design *design) {
    const dc_type *type = &dc_types[design->dtype];
    unsigned kind = type->is_float    ? DC_FOR_FLOATS
                    : type->is_signed ? DC_FOR_SIGNED
                                      : DC_FOR_UNSIGNED;
    const char *axis = dc_settings_get(&recipe->params, is_op(design, "reduce") ? "axis" : "dim");
    if (!(design->values->types & kind))
        return "its values do not exist in this data type";
    if (design->reduce == DC_PROD && type->is_float && !design->values->for_products)
        return "a product of its values would leave the type's range";
    if (is_op(design, "allreduce"))
        return why_not_collective(recipe, design);
    if (design->pes || design->values->term == dc_special_term)
        return "it is for allreduce only";
    if (is_op(design, "reduce") ? design->layout != NULL : !design->layout && has(recipe, "groups"))
        return "reduce has no layout of groups, and scan has one only with 'layout'";
    if (is_op(design, "reduce") && has(recipe, "groups"))
        return "reduce has no layout of groups; 'batch' gives it rows";
    if (!is_op(design, "scatter") && (design->initial || design->shared_index ||
                                      (design->layout && design->layout->scatter_only)))
        return "it is for scatter only";
    if ((design->has_batch || design->inner) && !is_op(design, "scatter") &&
        !is_op(design, "reduce"))
        return "'batch' and 'inner' are for reduce and scatter only";
    if (axis && strtoll(axis, NULL, 10) != design->has_batch)
        return "the reduced axis of a generated input is 1 with 'batch', and otherwise 0";
    return NULL;
}

/* Fails here, and not in the middle of a run, if the input cannot fit. Up to 8 GiB its cases are
 * skipped instead, so that a shipped suite has the same cases on every machine. */
static dc_status check_size(dc_recipe *recipe, const dc_design *design, dc_error *error) {
    double lines =
        (double)(design->batch ? design->batch : 1) * (double)(design->inner ? design->inner : 1);
    lines *= (double)(design->pes ? design->pes : 1);
    double bytes = lines * ((double)design->n * dc_types[design->dtype].bytes +
                            (double)design->groups * 2 * sizeof(int64_t));
    recipe->bytes = bytes;
    return bytes > 0x1p33 ? dc_check_memory(bytes, "it", error) : DC_OK;
}

dc_status dc_design_read(dc_recipe *recipe, dc_design *design, bool *applies, dc_error *error) {
    *design = (dc_design){.op = recipe->op,
                          .dtype = recipe->dtype,
                          .reduce = recipe->reduce,
                          .n = DEFAULT_N,
                          .at = -1,
                          .spread = 0.02,
                          .condition = 1e6};
    DC_TRY(read_names(recipe, design, error));
    DC_TRY(dc_at(recipe->name, read_settings(recipe, design, error), error));
    DC_TRY(dc_at(recipe->name, fill_in(recipe, design, error), error));
    DC_TRY(dc_at(recipe->name, check_use(recipe, design, error), error));
    DC_TRY(dc_at(recipe->name, check_size(recipe, design, error), error));
    const char *reason = why_not(recipe, design);
    *applies = !reason;
    if (reason)
        dc_error_set(error, "%s", reason);
    /* Inputs of different kinds and lengths get unrelated values. */
    uint64_t stream = (uint64_t)design->n;
    for (const char *letter = design->values->name; *letter; letter++)
        stream = stream * 131 + (unsigned char)*letter;
    design->seed = dc_random(recipe->seed, stream, 0).word[0];
    return DC_OK;
}
