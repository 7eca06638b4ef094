/* The inputs of `stencil` and `wave`: a field, with the weights or the medium that it moves in. */
#ifndef DC_CORPUS_GENERATORS_GRID_H
#define DC_CORPUS_GENERATORS_GRID_H

#include <detcheck/base/generator.h>

typedef enum dc_field_kind {
    DC_DIFFUSION,
    DC_HEAT,
    DC_ACOUSTIC,
    DC_ROUGH,
    DC_SMOOTH,
    DC_IMPULSES,
    DC_INTEGER_FIELD,
    DC_NAN_FIELD,
    DC_INF_FIELD,
    DC_SUBNORMAL_FIELD,
    DC_FIELD_KINDS
} dc_field_kind;

typedef enum dc_weights_kind { DC_STAR, DC_BOX, DC_SKEW } dc_weights_kind;

typedef struct dc_grid_design {
    dc_field_kind field;
    dc_weights_kind weights;
    dc_dtype dtype;
    bool is_wave;
    uint64_t seed;
    int rank;
    int64_t shape[3], radius[3]; /* the first `rank` of each */
    int64_t order, steps;
    int64_t sources;    /* 0 for as many as the field usually has */
    double spacing, dt; /* of a wave */
} dc_grid_design;

/* As dc_generator's functions of these names. */
dc_status dc_grid_each_name(dc_visit visit, void *user, dc_error *error);
dc_status dc_grid_each_setting(dc_visit visit, void *user, dc_error *error);
dc_status dc_grid_generate(const dc_recipe *recipe, dc_generated *generated, dc_error *error);

/* Checks a recipe and reads it. The rest is as for dc_generator's `resolve`. */
dc_status dc_grid_read(dc_recipe *recipe, dc_grid_design *design, bool *applies, dc_error *error);

#endif
