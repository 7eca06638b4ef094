#include "verifier/fields/recheck.h"

#include "verifier/base/hash.h"
#include "verifier/fields/spans.h"

#include <detcheck/base/random.h>

#include <inttypes.h>
#include <math.h>

/* MPFR takes about as long for one cell as the fast oracle for a thousand. */
enum { LEAST_SAMPLE = 4, MOST_SAMPLE = 16, CELLS_FOR_ONE = 1 << 14, SEED_BYTES = 256 };

static int sample_size(const dc_trajectory *t) {
    int64_t size = LEAST_SAMPLE + t->problem->grid.cells / CELLS_FOR_ONE;
    return !t->oracle->authority ? 0 : size < MOST_SAMPLE ? (int)size : MOST_SAMPLE;
}

/* Outside the rim. */
static int64_t drawn_cell(const dc_trajectory *t, int number) {
    const dc_grid *grid = &t->problem->grid;
    size_t bytes = dc_array_bytes(&t->problem->values);
    dc_hash seed = dc_hash_bytes((dc_hash){0}, t->problem->values.data,
                                 bytes < SEED_BYTES ? bytes : SEED_BYTES);
    dc_draw draw = dc_random(seed.low, (uint64_t)t->step, (uint64_t)number);
    int64_t cell = 0;
    for (int axis = 0; axis < DC_AXES; axis++) {
        int64_t rim = grid->boundary == DC_FIXED ? grid->radius[axis] : 0;
        cell =
            cell * grid->shape[axis] + rim + dc_below(draw.word[axis], grid->shape[axis] - 2 * rim);
    }
    return cell;
}

static dc_status disagree(const dc_trajectory *t, int64_t cell, const char *what, double fast,
                          double right, dc_error *error) {
    const dc_grid *grid = &t->problem->grid;
    return DC_CANNOT(error,
                     "the fast oracle and MPFR disagree about %sout[%s] at step %" PRId64
                     " (%a and %a), which is a fault in detcheck or in this machine; --oracle mpfr "
                     "avoids the first",
                     what, dc_point_text(grid, dc_grid_point(grid, cell)).text, t->step + 1, fast,
                     right);
}

/* Both start from the same levels, so the doubt that those carry does not count. */
static bool values_agree(const dc_trajectory *t, const dc_stretch *fast, int i,
                         const dc_stretch *right) {
    dc_grid_doubt doubt = dc_trajectory_doubt(t);
    double high = fast->high[i];
    if (!isfinite(high) || !isfinite(right->high[0]) || right->slack[0] == 0)
        return dc_same_bits(DC_F64, dc_encode(DC_F64, high), dc_encode(DC_F64, right->high[0]));
    double apart = fabs((high - right->high[0]) + (fast->low[i] - right->low[0]));
    return apart <= fmin(right->size[0], INFINITY) * t->limits.roundoff * doubt.share + doubt.floor;
}

/* They round their bounds in different orders, and so do not overflow at the same place. */
static bool bounds_agree(const dc_trajectory *t, double fast, double right) {
    if (fast == 0 || right == 0)
        return fast == right;
    return (fast > 0x1p600 && right > 0x1p600) ||
           fabs(fast - right) <= 0x1p-24 * fmin(fast, right) + dc_trajectory_doubt(t).floor;
}

dc_status dc_recheck_cell(const dc_trajectory *t, int64_t cell, dc_error *error) {
    dc_step step = dc_trajectory_step(t);
    dc_stretch fast;
    dc_stretch right;
    /* A cell alone would not take the way through the vectors that its verdict took. */
    if (!t->oracle->authority || dc_span_around(&t->problem->grid, cell, &fast))
        return DC_OK;
    int i = (int)(cell - fast.begin);
    right.begin = cell;
    right.count = 1;
    t->oracle->estimate(&step, &fast);
    t->oracle->authority->estimate(&step, &right);
    if (!values_agree(t, &fast, i, &right))
        return fast.high[i] == right.high[0] && fast.low[i] != right.low[0]
                   ? disagree(t, cell, "the low part of ", fast.low[i], right.low[0], error)
                   : disagree(t, cell, "", fast.high[i], right.high[0], error);
    if (!bounds_agree(t, fast.slack[i], right.slack[0]))
        return disagree(t, cell, "the bound of ", fast.slack[i], right.slack[0], error);
    return DC_OK;
}

dc_status dc_recheck_sample(const dc_trajectory *t, dc_error *error) {
    for (int number = 0; number < sample_size(t); number++)
        DC_TRY(dc_recheck_cell(t, drawn_cell(t, number), error));
    return DC_OK;
}

dc_status dc_recheck_rounded(const dc_trajectory *t, const dc_array *out, dc_error *error) {
    dc_step step = dc_trajectory_step(t);
    for (int number = 0; dc_trajectory_is_known(t) && number < sample_size(t); number++) {
        int64_t cell = drawn_cell(t, number);
        dc_exact right;
        t->oracle->authority->decide(&step, 1, &cell, 1, &right);
        if (!(right.flags & DC_UNDECIDED) &&
            !dc_same_bits(out->dtype, dc_get(out, cell), right.bits))
            return disagree(t, cell, "the rounding of ", dc_cell(out, cell),
                            (double)dc_decode(out->dtype, right.bits), error);
    }
    return DC_OK;
}
