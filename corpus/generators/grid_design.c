/* The name and settings of an input on a grid, read into a design. */
#include "corpus/generators/grid.h"

#include <detcheck/base/random.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SIDE = 24, MOST_RADIUS = 8, MOST_SOURCES = 1 << 20 };

static const char *const fields[DC_FIELD_KINDS][2] = {
    [DC_DIFFUSION] = {"diffusion", "for stencil: a block of ones that spreads, by forward Euler"},
    [DC_HEAT] = {"heat", "for stencil: a warm body with one hot face, at order 2"},
    [DC_ACOUSTIC] = {"wave", "for wave: a Ricker source in two layers, with damping at the edges"},
    [DC_ROUGH] = {"rough", "for stencil and wave: a random field"},
    [DC_SMOOTH] = {"smooth", "for stencil and wave: one period of a sine along each axis"},
    [DC_IMPULSES] = {"impulses", "for stencil and wave: single cells on the seams of 2 to 8 parts"},
    [DC_INTEGER_FIELD] = {"integer-field", "for stencil and wave: a control, which no step rounds"},
    [DC_NAN_FIELD] = {"nan-field", "for stencil and wave: NaN in the middle and in a corner"},
    [DC_INF_FIELD] = {"inf-field", "for stencil and wave: +inf and -inf in those places"},
    [DC_SUBNORMAL_FIELD] = {"subnormal-field",
                            "for stencil and wave: a random field of subnormals"},
};

static const char *const settings[][2] = {
    {"rank", "on a grid: its dimensions, each of the length n (3, and n is 24)"},
    {"shape", "on a grid: its sides, as in 19x40, in place of n and rank"},
    {"order", "on a grid: twice the stencil's radius (4; for heat and a wave's control, 2)"},
    {"weights", "for stencil: star, box, or skew for one-sided ones of unequal radii (star)"},
    {"sources", "for wave: how many sources share the middle and a corner (0, 1 or 3)"},
};

dc_status dc_grid_each_name(dc_visit visit, void *user, dc_error *error) {
    for (int i = 0; i < DC_COUNT(fields); i++)
        DC_TRY(visit(user, fields[i][0], fields[i][1], error));
    return DC_OK;
}

dc_status dc_grid_each_setting(dc_visit visit, void *user, dc_error *error) {
    for (int i = 0; i < DC_COUNT(settings); i++)
        DC_TRY(visit(user, settings[i][0], settings[i][1], error));
    return DC_OK;
}

static dc_status read_int(const dc_settings *from, const char *name, int64_t least, int64_t most,
                          int64_t *value, dc_error *error) {
    const char *word = dc_settings_get(from, name);
    return word ? dc_parse_int(name, word, least, most, value, error) : DC_OK;
}

/* Its one spelling is `shape`. */
static dc_status read_shape(dc_settings *own, dc_grid_design *design, dc_error *error) {
    const char *shape = dc_settings_get(own, "shape");
    int64_t side = DEFAULT_SIDE;
    int64_t rank = 3;
    char text[80] = "";
    if (shape && (dc_settings_get(own, "n") || dc_settings_get(own, "rank")))
        return DC_BAD(error, "give either 'shape', or 'n' and 'rank'");
    DC_TRY(read_int(own, "n", 1, INT32_MAX, &side, error));
    DC_TRY(read_int(own, "rank", 1, 3, &rank, error));
    for (; shape ? *shape != '\0' : design->rank < rank; design->rank++) {
        if (design->rank == 3)
            return DC_BAD(error, "shape has at most 3 sides");
        if (shape) {
            char word[32];
            size_t length = strcspn(shape, "x");
            dc_print(word, sizeof word, "%.*s", (int)length, shape);
            DC_TRY(dc_parse_int("a side of shape", word, 1, INT32_MAX, &side, error));
            shape += length + (shape[length] == 'x');
        }
        design->shape[design->rank] = side;
        dc_append(text, sizeof text, "x", "%" PRId64, side);
    }
    DC_TRY(dc_settings_set(own, "n", NULL, error));
    DC_TRY(dc_settings_set(own, "rank", NULL, error));
    return design->rank ? dc_settings_set(own, "shape", text, error)
                        : DC_BAD(error, "shape needs a side");
}

/* For a wave, the order is a parameter of the operation. */
static dc_status read_stencil(dc_recipe *recipe, dc_grid_design *design, dc_error *error) {
    static const char *const kinds[] = {"star", "box", "skew", NULL};
    dc_settings *home = design->is_wave ? &recipe->params : &recipe->settings;
    const char *weights = dc_settings_get(&recipe->settings, "weights");
    bool is_control = design->is_wave && design->field == DC_INTEGER_FIELD;
    int kind = DC_STAR;
    design->order = design->field == DC_HEAT || is_control ? 2 : 4;
    DC_TRY(read_int(home, "order", 2, 2 * (int64_t)MOST_RADIUS, &design->order, error));
    if (design->order % 2)
        return DC_BAD(error, "order must be even");
    if (weights)
        DC_TRY(dc_parse_name("kind of weights", weights, kinds, &kind, error));
    design->weights = (dc_weights_kind)kind;
    for (int axis = 0; axis < design->rank; axis++)
        design->radius[axis] = design->order / 2;
    if (design->weights == DC_SKEW && design->rank > 1)
        design->radius[design->rank - 2]--;
    DC_TRY(dc_settings_set(&recipe->settings, "weights", kind ? kinds[kind] : NULL, error));
    return dc_settings_set_int(home, "order", design->order, error);
}

/* In metres and milliseconds, the usual step is stable at 2.5 km/s up to order 8. */
static dc_status read_medium(dc_recipe *recipe, dc_grid_design *design, dc_error *error) {
    bool is_control = design->field == DC_INTEGER_FIELD;
    const char *const usual[][2] = {{"spacing", is_control ? "1" : "10"},
                                    {"dt", is_control          ? "1"
                                           : design->order > 8 ? "1.6"
                                                               : "1.81"}};
    for (int i = 0; i < DC_COUNT(usual); i++)
        if (!dc_settings_get(&recipe->params, usual[i][0]))
            DC_TRY(dc_settings_set(&recipe->params, usual[i][0], usual[i][1], error));
    design->spacing = strtod(dc_settings_get(&recipe->params, "spacing"), NULL);
    design->dt = strtod(dc_settings_get(&recipe->params, "dt"), NULL);
    return dc_settings_set_int(&recipe->params, "steps", design->steps, error);
}

static const char *why_not(const dc_recipe *recipe, const dc_grid_design *design) {
    bool is_problem = design->field <= DC_ACOUSTIC;
    if (design->dtype != DC_F32 && design->dtype != DC_F64)
        return "a grid holds f32 or f64";
    if (recipe->reduce != DC_SUM)
        return "a step is a weighted sum, and takes no other reduction";
    if (is_problem && design->is_wave != (design->field == DC_ACOUSTIC))
        return design->is_wave ? "it is for stencil only" : "it is for wave only";
    if (design->weights != DC_STAR && (is_problem || design->is_wave))
        return "its equation decides its weights";
    if (design->sources && !design->is_wave)
        return "only a wave has sources";
    if (design->field == DC_HEAT && design->order != 2)
        return "heat is of order 2";
    for (int axis = 0; axis < design->rank && !dc_settings_get(&recipe->params, "boundary"); axis++)
        if (design->shape[axis] <= 2 * design->radius[axis])
            return "the fixed rim leaves no cell to update";
    return NULL;
}

static dc_status read_design(dc_recipe *recipe, dc_grid_design *design, dc_error *error) {
    const char *names[DC_COUNT(settings) + 2] = {"n"};
    for (int i = 0; i < DC_COUNT(settings); i++)
        names[i + 1] = settings[i][0];
    for (int i = 0, index; i < recipe->settings.count; i++)
        DC_TRY(
            dc_parse_name("setting", dc_settings_name(&recipe->settings, i), names, &index, error));
    DC_TRY(read_shape(&recipe->settings, design, error));
    DC_TRY(read_stencil(recipe, design, error));
    DC_TRY(read_int(&recipe->params, "steps", 1, INT32_MAX, &design->steps, error));
    DC_TRY(read_int(&recipe->settings, "sources", 1, MOST_SOURCES, &design->sources, error));
    if (design->is_wave)
        DC_TRY(read_medium(recipe, design, error));
    double cells = 1;
    for (int axis = 0; axis < design->rank; axis++)
        cells *= (double)design->shape[axis];
    recipe->steps = (double)design->steps;
    recipe->updates = cells * recipe->steps;
    /* The oracle's two fields, and the copies that a case keeps. */
    return dc_check_memory(
        cells * (50.0 * (design->steps > 1) + 6.0 * dc_types[design->dtype].bytes), "it", error);
}

dc_status dc_grid_read(dc_recipe *recipe, dc_grid_design *design, bool *applies, dc_error *error) {
    *design = (dc_grid_design){
        .dtype = recipe->dtype, .is_wave = strcmp(recipe->op, "wave") == 0, .steps = 1};
    while (design->field + 1 < DC_FIELD_KINDS &&
           strcmp(fields[design->field][0], recipe->name) != 0)
        design->field++;
    DC_TRY(dc_at(recipe->name, read_design(recipe, design, error), error));
    design->seed = dc_random(recipe->seed, design->field, (uint64_t)design->shape[0]).word[0];
    const char *reason = why_not(recipe, design);
    *applies = !reason;
    if (reason)
        dc_error_set(error, "%s", reason);
    return DC_OK;
}
