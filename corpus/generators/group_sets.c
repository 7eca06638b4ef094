/* The sets of inputs for reductions, scans and scatters. */
#include "corpus/generators/design.h"
#include "corpus/generators/sets.h"

#include <inttypes.h>

typedef struct member {
    const char *ops; /* NULL for all */
    const char *input;
} member;

#define GROUPED "segmented_reduce,reduce_by_key,scan,scatter"

/* One input for each kind of fault, as small as will show it. */
static const member brief[] = {
    {NULL, "uniform:n=0"},
    {NULL, "uniform:n=1"},
    {NULL, "uniform:n=1025"},
    {NULL, "negative:n=37"},
    {NULL, "cancelling:n=600"},
    {NULL, "subnormal:n=100"},
    {NULL, "nan:n=300"},
    {NULL, "inf:n=40"},
    {NULL, "zeros:n=40"},
    {NULL, "repeated:n=333"},
    {"reduce,scan", "positive:n=2100"},
    {GROUPED, "long-run:n=3000,values=positive"},
    {GROUPED, "empty-segments:n=200"},
    {"reduce", "uniform:n=300,batch=3,inner=2"},
    {"scan", "power-law:n=600,exclusive=true"},
    {"segmented_reduce,scatter", "empty-segments:n=200,values=negative,empty=zero"},
    {"scatter", "concentrated:n=1000"},
    {"scatter", "power-law:n=100,batch=3,inner=2,initial=true"},
    {"scatter", "empty-segments:n=200,initial=true,include_self=false"},
    {0},
};

/* Besides the brief ones, the lengths, and the cross of values with layouts. */
static const member others[] = {
    {NULL, "cancelling:n=600,condition=100"},
    {NULL, "cancelling:n=600,condition=1e12"},
    {"reduce,scan", "ones:n=5000"},
    {GROUPED, "all-equal:n=5000,values=ones"},
    {GROUPED, "sorted:n=1000"},
    {GROUPED, "sorted:n=300,groups=300"},
    {GROUPED, "long-run:n=2000,values=nan"},
    {"scatter", "reversed:n=1000"},
    {"scatter", "concentrated:n=20000,spread=0.002"},
    {"reduce", "uniform:n=1100,batch=7"},
    {"reduce", "uniform:n=100,inner=9"},
    {"reduce", "uniform:n=0,batch=3"},
    {"reduce,scatter", "uniform:n=5,batch=0"},
    {"reduce", "uniform:n=100,axis=0"},
    {"reduce", "nan:n=40,batch=20"},
    {"reduce", "repeated:n=333,inner=9"},
    {"scan", "uniform:n=1025,exclusive=true"},
    {"scan", "uniform:n=1,exclusive=true"},
    {"scan", "nan:n=300,exclusive=true"},
    {"segmented_reduce,scatter", "uniform:n=0,groups=5,empty=zero"},
    {"segmented_reduce,scatter", "empty-segments:n=200,values=inf,empty=zero"},
    {"segmented_reduce,scatter", "empty-segments:n=200,values=positive,empty=zero"},
    {"scatter", "spread:n=300,batch=4"},
    {"scatter", "spread:n=300,batch=4,shared-index=true"},
    {"scatter", "spread:n=300,inner=5,shared-index=true"},
    {"scatter", "empty-segments:n=200,initial=true"},
    {"scatter", "empty-segments:n=200,values=integers,initial=true"},
    {"scatter", "empty-segments:n=200,values=nan,initial=true"},
    {"scatter", "empty-segments:n=200,values=nan,initial=true,include_self=false"},
    {"segmented_reduce,scatter", "large:n=100,groups=100,empty=zero"},
    /* Equal groups, at offsets that no vector width divides. */
    {NULL, "repeated:n=909"},
    {NULL, "repeated:n=9009"},
    {GROUPED, "repeated:n=1173,groups=51"},
    {GROUPED, "repeated:n=2211,groups=33"},
    {GROUPED, "repeated:n=4257,groups=33"},
    {GROUPED, "repeated:n=8517,groups=17"},
    /* Whole numbers of tiles that are no power of two. */
    {NULL, "uniform:n=192"},
    {NULL, "uniform:n=6720"},
    {NULL, "uniform:n=10000"},
    {NULL, "uniform:n=11520"},
    {GROUPED, "sorted:n=576,groups=3"},
    {GROUPED, "sorted:n=20160,groups=3"},
    /* Past 2^16, where a 16-bit offset, index or count wraps. */
    {"reduce,scan", "negative:n=70000"},
    {"reduce,scan", "nan:n=70000,at=65536"},
    {GROUPED, "all-equal:n=70000,groups=3,values=positive"},
    {"reduce", "uniform:n=66000"},
    {GROUPED, "tile-edges:n=66000,groups=90"},
    {"segmented_reduce,scatter", "spread:n=2000,groups=66000"},
    /* As many lines, rows and runs. */
    {"reduce", "uniform:n=1,batch=66000"},
    {"reduce", "uniform:n=2,inner=33000"},
    {"scatter", "spread:n=1,groups=1,batch=66000"},
    {"reduce_by_key,scan", "sorted:n=70000,groups=1000000"},
    {"scatter", "spread:n=500,groups=33000,batch=2"},
    /* Past 2^20 outputs, where a batch is often taken a slab of rows at a time. */
    {"scatter", "spread:n=3000,groups=300000,batch=5,shared-index=true"},
    {"scatter", "spread:n=1,groups=32,batch=33000"},
    {0},
};

/* Too costly for every run. Past 2^20 elements, kernels often work in slabs or turn a grid-stride
 * loop again. Past 2^23, a 16-bit count of tiles of 256 wraps. */
static const member big[] = {
    {"reduce,scan", "uniform:n=1100000"},
    {"reduce", "uniform:n=1100,batch=1000"},
    {GROUPED, "power-law:n=1100000"},
    {"scatter", "spread:n=3000,groups=300000,batch=5"},
    {"scatter", "spread:n=3,groups=33,batch=33000,initial=true"},
    {"reduce,scan", "uniform:n=8500000"},
    {"segmented_reduce,reduce_by_key", "long-run:n=8500000"},
    {0},
};

static dc_status visit_list(const member *list, const char *op, dc_visit visit, void *user,
                            dc_error *error) {
    for (; list->input; list++)
        if (!list->ops || dc_in_list(list->ops, op))
            DC_TRY(visit(user, list->input, NULL, error));
    return DC_OK;
}

static dc_status visit_lengths(dc_visit visit, void *user, dc_error *error) {
    for (int64_t tile = 1; tile <= 8192; tile *= 2)
        for (int64_t n = tile - 1; n <= tile + 1; n++) {
            char input[64];
            dc_print(input, sizeof input, "uniform:n=%" PRId64, n);
            DC_TRY(visit(user, input, NULL, error));
        }
    return DC_OK;
}

static dc_status visit_cross(const char *op, dc_visit visit, void *user, dc_error *error) {
    static const member layouts[] = {
        {"reduce,scan", "n=1100"},
        {"reduce,scan", "n=13"},
        {"segmented_reduce,reduce_by_key,scatter", "n=400"},
        {GROUPED, "n=400,layout=power-law"},
        {"segmented_reduce,reduce_by_key,scatter", "n=1100,layout=long-run"},
        {"segmented_reduce,scatter", "n=100,layout=empty-segments"},
        {"scatter", "n=400,layout=concentrated"},
    };
    for (const dc_values_kind *kind = dc_values_kinds; kind->name; kind++)
        for (int i = 0; i < DC_COUNT(layouts); i++) {
            char input[96];
            dc_print(input, sizeof input, "%s:%s", kind->name, layouts[i].input);
            if (dc_in_list(layouts[i].ops, op))
                DC_TRY(visit(user, input, NULL, error));
        }
    return DC_OK;
}

/* Kernels often have another path for long groups, which the special values must reach too. */
static dc_status visit_long(const char *op, dc_visit visit, void *user, dc_error *error) {
    static const char *const kinds[] = {"negative", "positive", "wide", "subnormal",
                                        "nan",      "inf",      "zeros"};
    for (int i = 0; i < DC_COUNT(kinds); i++) {
        char input[96];
        dc_print(input, sizeof input, "%s:n=8300%s", kinds[i],
                 dc_in_list("reduce,scan", op) ? "" : ",layout=all-equal,groups=3");
        DC_TRY(visit(user, input, NULL, error));
    }
    return DC_OK;
}

dc_status dc_group_members(dc_set set, const char *op, dc_visit visit, void *user,
                           dc_error *error) {
    if (set == DC_SET_LENGTHS)
        return visit_lengths(visit, user, error);
    DC_TRY(visit_list(set == DC_SET_BIG ? big : brief, op, visit, user, error));
    if (set != DC_SET_STANDARD)
        return DC_OK;
    DC_TRY(visit_cross(op, visit, user, error));
    DC_TRY(visit_lengths(visit, user, error));
    DC_TRY(visit_long(op, visit, user, error));
    return visit_list(others, op, visit, user, error);
}
