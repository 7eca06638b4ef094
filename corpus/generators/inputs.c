/* Joins the inputs of groups and those of grids under one list of names. */
#include "corpus/generators/design.h"
#include "corpus/generators/grid.h"

#include <string.h>

enum { MOST_NAMES = 64 };

static bool is_on_grid(const char *op) {
    return dc_in_list("stencil,wave", op);
}

static dc_status each_name(dc_visit visit, void *user, dc_error *error) {
    DC_TRY(dc_inputs_each_name(visit, user, error));
    return dc_grid_each_name(visit, user, error);
}

static dc_status each_setting(dc_visit visit, void *user, dc_error *error) {
    DC_TRY(dc_inputs_each_setting(visit, user, error));
    return dc_grid_each_setting(visit, user, error);
}

static dc_status each_member(const char *set, const char *op, dc_visit visit, void *user,
                             dc_error *error) {
    return (is_on_grid(op) ? dc_grid_each_member : dc_inputs_each_member)(set, op, visit, user,
                                                                          error);
}

static dc_status resolve(dc_recipe *recipe, bool *applies, dc_error *error) {
    const char *names[MOST_NAMES] = {0};
    int index;
    int of_groups = 0;
    DC_TRY(dc_inputs_each_name(dc_collect_name, names, error));
    while (names[of_groups])
        of_groups++;
    DC_TRY(dc_grid_each_name(dc_collect_name, names, error));
    DC_TRY(dc_inputs_each_set(dc_collect_name, names, error));
    DC_TRY(dc_parse_name("input", recipe->name, names, &index, error));
    if (index >= of_groups + DC_FIELD_KINDS)
        return DC_BAD(error, "'%s' is a set of inputs, and takes no settings", recipe->name);
    if ((index >= of_groups) != is_on_grid(recipe->op)) {
        *applies = false;
        dc_error_set(error, "it is not for %s; `detcheck list inputs` says which are", recipe->op);
        return DC_OK;
    }
    dc_design design;
    dc_grid_design grid;
    return is_on_grid(recipe->op) ? dc_grid_read(recipe, &grid, applies, error)
                                  : dc_design_read(recipe, &design, applies, error);
}

static dc_status generate(const dc_recipe *recipe, int probe, dc_generated *generated,
                          dc_error *error) {
    return is_on_grid(recipe->op) ? dc_grid_generate(recipe, generated, error)
                                  : dc_inputs_generate(recipe, probe, generated, error);
}

const dc_generator dc_inputs = {each_name, dc_inputs_each_set, each_setting, each_member, resolve,
                                generate};
