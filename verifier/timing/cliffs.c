#include "verifier/timing/cliffs.h"

#include "verifier/timing/gates.h"

#include <math.h>

/* By how much `to` may take longer than `from` for its size; NaN if it is the smaller, which a
 * fixed cost makes slower for each element. Of a bare command only the axis's numbers are known. */
static double growth(const dc_timed *from, const dc_timed *to, const char *axis) {
    if (!isnan(to->work))
        return to->work < from->work ? NAN : to->work / from->work;
    double numbers = dc_size_on_axis(to, axis) / dc_size_on_axis(from, axis);
    return isfinite(numbers) && numbers > 1 ? numbers : 1;
}

/* On the simulated GPU, atomics that pile up are a cliff even where other instructions hide them.
 */
static double climb(const dc_timed *from, const dc_timed *to, const char *axis, bool *of_atomics) {
    double ratio = to->estimate.median / from->estimate.median;
    double atomics =
        from->counts.atomics ? (double)to->counts.atomics / (double)from->counts.atomics : 0;
    *of_atomics = atomics > ratio;
    return fmax(ratio, atomics) / growth(from, to, axis);
}

/* Three, or as many as %g needs to do without an exponent. */
static int digits_for(double value) {
    return value < 999.5 ? 3 : (int)fmin(log10(value + 0.5), 14) + 1;
}

/* An axis runs from less work to more, and where that is equal in the order that it was given. Time
 * that falls along it, as when concentrated indices fit a cache, is no cliff. A bare command's
 * numbers may be sizes or not, so both orders count. */
static bool comes_after(const dc_timed *from, const dc_timed *to, const char *axis) {
    double factor = growth(from, to, axis);
    return factor > 1 || (factor == 1 && to->number > from->number);
}

/* Of the whole curve, since its steepest stretch may hold only a part of their climb. */
static void remark_on_retries(const dc_items *curve, dc_timing_finding *f) {
    bool per_element = true;
    double fewest = INFINITY;
    double most = 0;
    for (int i = 0; i < curve->count; i++)
        per_element &= ((const dc_timed *)curve->at[i])->elements > 0;
    for (int i = 0; i < curve->count; i++) {
        const dc_timed *point = curve->at[i];
        double retries = (double)point->counts.retries / (per_element ? point->elements : 1);
        fewest = fmin(fewest, retries);
        most = fmax(most, retries);
    }
    if (most > 0)
        dc_append(f->detail, sizeof f->detail, "; ",
                  "along the axis, compare-and-swap retries%s range from %.*g to %.*g",
                  per_element ? " per element" : "", digits_for(fewest), fewest, digits_for(most),
                  most);
    else if (f->point->counts.atomics)
        dc_append(f->detail, sizeof f->detail, "; ", "no atomic is retried");
}

dc_status dc_find_cliff(dc_timing *timing, const dc_items *curve, const char *axis,
                        dc_error *error) {
    dc_timing_finding f = {DC_CLIFF, .axis = axis};
    bool of_atomics = false;
    double steepest = 0;
    for (int i = 0; i < curve->count; i++)
        for (int j = 0; j < curve->count; j++)
            if (comes_after(curve->at[i], curve->at[j], axis) &&
                climb(curve->at[i], curve->at[j], axis, &of_atomics) > steepest) {
                f.base = curve->at[i];
                f.point = curve->at[j];
                steepest = climb(f.base, f.point, axis, &of_atomics);
            }
    if (!f.point || f.point->is_rival)
        return DC_OK;
    DC_TRY(dc_compare_points(f.base, f.point, &f.value, error));
    f.value = dc_scaled_ratio(f.value, 1 / growth(f.base, f.point, axis));
    if (dc_is_counted(f.point))
        f.value.ratio = f.value.low = f.value.high = climb(f.base, f.point, axis, &of_atomics);
    dc_judge_limit(&f, f.value, dc_threshold(&f.point->c->station->terms, DC_CLIFF));
    dc_print(f.detail, sizeof f.detail, "%s%s at %s=%s %s %.*g times %s at %s=%s",
             !dc_is_counted(f.point) ? "the time"
             : of_atomics            ? "the atomics"
                                     : "the instructions",
             !isnan(f.point->work)               ? " per element"
             : growth(f.base, f.point, axis) > 1 ? " per unit of the axis"
                                                 : "",
             axis, dc_coordinate(f.point, axis).text, dc_is_counted(f.point) ? "are" : "is",
             digits_for(f.value.ratio), f.value.ratio, dc_is_counted(f.point) ? "those" : "that",
             axis, dc_coordinate(f.base, axis).text);
    if (dc_is_counted(f.point))
        remark_on_retries(curve, &f);
    return dc_add_timing_finding(timing, &f, error);
}
