/* A generated input crosses a kind of values with a layout of groups, and is named after either.
 * Generators use no libm: an input has the same bits on every machine. */
#ifndef DC_CORPUS_GENERATORS_DESIGN_H
#define DC_CORPUS_GENERATORS_DESIGN_H

#include "corpus/corpus.h"

#include <detcheck/base/random.h>

typedef struct dc_design dc_design;

/* One term, where it lies, and its own random words. */
typedef struct dc_spot {
    int64_t turn; /* the group's number among those with terms, moved on by the probe */
    int64_t position;
    int64_t length;
    uint64_t group_seed;
    dc_draw draw;
} dc_spot;

enum { DC_FOR_FLOATS = 1, DC_FOR_SIGNED = 2, DC_FOR_UNSIGNED = 4, DC_FOR_ALL = 7 };

typedef struct dc_values_kind {
    const char *name;
    const char *summary;
    unsigned types;
    bool for_products; /* of floats: most kinds would leave the range */
    bool placed;       /* it has special terms, which the probes move */
    uint64_t (*term)(const dc_design *design, const dc_spot *spot);
} dc_values_kind;

typedef struct dc_layout {
    const char *name;
    const char *summary;
    bool scatter_only; /* sorted into segments, it is the same as another */
    int64_t (*group)(const dc_design *design, int64_t element, dc_draw draw);
} dc_layout;

/* The lists end in a row without a name. */
extern const dc_values_kind dc_values_kinds[];
extern const dc_layout dc_layouts[];

/* For a name that is in the list. */
const dc_layout *dc_layout_named(const char *name);

/* How many places a special term takes in turn, in an input of this length. */
int dc_places_in(int64_t n);

struct dc_design {
    const char *op;
    dc_dtype dtype;
    dc_reduce reduce;
    uint64_t seed;
    const dc_values_kind *values;
    const dc_layout *layout; /* NULL for one group a line */
    /* `values` is batch x n x inner, less `inner` if that is 0. */
    int64_t batch, n, inner;
    bool has_batch; /* it may be empty */
    int64_t groups;
    int64_t at; /* the special term's position, or -1 to move it */
    double spread;
    double condition;
    bool initial;
    bool shared_index;
    /* For allreduce, `values` is batch x pes x n, where `batch` counts the calls. */
    int64_t pes; /* 0 for other operations */
    struct {
        int64_t start, stride, size;
    } team;
};

/* Checks a recipe and reads it. The rest is as for dc_generator's `resolve`. */
dc_status dc_design_read(dc_recipe *recipe, dc_design *design, bool *applies, dc_error *error);

dc_status dc_inputs_generate(const dc_recipe *recipe, int probe, dc_generated *generated,
                             dc_error *error);

dc_status dc_inputs_each_name(dc_visit visit, void *user, dc_error *error);
dc_status dc_inputs_each_setting(dc_visit visit, void *user, dc_error *error);

/* A dc_visit that adds the name to a list which ends in NULL, and has room. */
dc_status dc_collect_name(void *user, const char *name, const char *summary, dc_error *error);

/* The kind `specials`. A turn picks one special value and the PE that holds it. In the input each
 * column has the next turn. Each probe gives one turn to all its columns, at n = 1 and again at the
 * input's n: this sets the design's n, and returns that turn. */
uint64_t dc_special_term(const dc_design *design, const dc_spot *spot);
int dc_special_probes(int64_t size);
int64_t dc_special_probe(dc_design *design, int probe, dc_short_text *label);

/* Where the special term of a group lies on this turn. */
int64_t dc_special_position(const dc_design *design, int64_t turn, int64_t length);

#endif
