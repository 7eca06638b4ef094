/* Joins the inputs of groups, grids and matrices under one list of names. */
#include "corpus/generators/design.h"
#include "corpus/generators/grid.h"
#include "corpus/generators/matrix.h"
#include "corpus/generators/sets.h"

#include <string.h>

enum { MOST_NAMES = 64 };

typedef enum family { GROUPS, GRIDS, MATRICES, FAMILIES } family;

static dc_status (*const names_of[FAMILIES])(dc_visit, void *, dc_error *) = {
    dc_inputs_each_name, dc_grid_each_name, dc_matrix_each_name};

static family family_of(const char *op) {
    return dc_in_list("stencil,wave", op) ? GRIDS
           : strcmp(op, "csr_build") == 0 ? MATRICES
                                          : GROUPS;
}

static dc_status each_name(dc_visit visit, void *user, dc_error *error) {
    for (family f = 0; f < FAMILIES; f++)
        DC_TRY(names_of[f](visit, user, error));
    return DC_OK;
}

static dc_status each_setting(dc_visit visit, void *user, dc_error *error) {
    DC_TRY(dc_inputs_each_setting(visit, user, error));
    DC_TRY(dc_grid_each_setting(visit, user, error));
    return dc_matrix_each_setting(visit, user, error);
}

static const struct {
    const char *name, *summary;
} sets[] = {
    [DC_SET_STANDARD] =
        {"standard",
         "the default: values crossed with layouts, all the lengths, each optional feature"},
    [DC_SET_BRIEF] = {"brief", "a small part of the standard inputs, one for each kind of fault"},
    [DC_SET_LENGTHS] = {"lengths", "lengths 0 to 8193, around every power of two"},
    [DC_SET_BIG] = {"big", "millions of elements, or 33,000 steps or calls: too slow by default"},
};

static dc_status each_set(dc_visit visit, void *user, dc_error *error) {
    for (int i = 0; i < DC_COUNT(sets); i++)
        DC_TRY(visit(user, sets[i].name, sets[i].summary, error));
    return DC_OK;
}

static dc_status each_member(const char *set, const char *op, dc_visit visit, void *user,
                             dc_error *error) {
    static dc_members *const members_of[FAMILIES] = {dc_group_members, dc_grid_members,
                                                     dc_matrix_members};
    dc_members *members =
        strcmp(op, "allreduce") == 0 ? dc_collective_members : members_of[family_of(op)];
    for (int i = 0; i < DC_COUNT(sets); i++)
        if (strcmp(sets[i].name, set) == 0)
            return members((dc_set)i, op, visit, user, error);
    return DC_BAD(error, "there is no set of inputs named '%s'", set);
}

static dc_status resolve(dc_recipe *recipe, bool *applies, dc_error *error) {
    const char *names[MOST_NAMES] = {0};
    int index;
    int ends[FAMILIES] = {0};
    for (family f = 0; f < FAMILIES; f++) {
        DC_TRY(names_of[f](dc_collect_name, names, error));
        while (names[ends[f]])
            ends[f]++;
    }
    DC_TRY(each_set(dc_collect_name, names, error));
    DC_TRY(dc_parse_name("input", recipe->name, names, &index, error));
    if (index >= ends[FAMILIES - 1])
        return DC_BAD(error, "'%s' is a set of inputs, and takes no settings", recipe->name);
    family own = family_of(recipe->op);
    if (index >= ends[own] || (own > 0 && index < ends[own - 1])) {
        *applies = false;
        dc_error_set(error, "it is not for %s; `detcheck list inputs` says which are", recipe->op);
        return DC_OK;
    }
    dc_design design;
    dc_grid_design grid;
    return own == MATRICES ? dc_matrix_resolve(recipe, applies, error)
           : own == GRIDS  ? dc_grid_read(recipe, &grid, applies, error)
                           : dc_design_read(recipe, &design, applies, error);
}

static dc_status generate(const dc_recipe *recipe, int probe, dc_generated *generated,
                          dc_error *error) {
    family own = family_of(recipe->op);
    return own == MATRICES ? dc_matrix_generate(recipe, generated, error)
           : own == GRIDS  ? dc_grid_generate(recipe, generated, error)
                           : dc_inputs_generate(recipe, probe, generated, error);
}

/* Large enough to take milliseconds, and to be worth several threads. */
static const char *for_timing(const char *op, bool simulated) {
    static const struct {
        const char *ops, *input, *simulated;
    } inputs[] = {
        {"reduce,segmented_reduce,reduce_by_key,scan", "uniform:n=1000000", "uniform:n=20000"},
        {"scatter", "concentrated:n=1000000,spread=0.5", "concentrated:n=20000,spread=0.5"},
        {"allreduce", "uniform:n=65536", "uniform:n=4096"},
        {"stencil", "diffusion:shape=96x96x96,steps=4", "diffusion:shape=24x24x24,steps=1"},
        {"wave", "wave:shape=96x96x96,steps=4", "wave:shape=24x24x24,steps=1"},
        {"csr_build", "matrix:rows=8000,columns=250", "matrix:rows=200,columns=100"},
    };
    for (int i = 0; i < DC_COUNT(inputs); i++)
        if (dc_in_list(inputs[i].ops, op))
            return simulated ? inputs[i].simulated : inputs[i].input;
    return NULL;
}

const dc_generator dc_inputs = {each_name, each_set, each_setting, each_member,
                                resolve,   generate, for_timing};
