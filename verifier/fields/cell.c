#include "verifier/fields/cell.h"

#include "verifier/fields/answers.h"

#include <math.h>
#include <string.h>

/* A carried bound above this share of the field's largest value says nothing. */
#define VACUOUS 0.01

bool dc_mark_is_wrong(dc_mark mark, const dc_contract *contract) {
    return mark > DC_MARK_FLUSHED ||
           (mark == DC_MARK_FLUSHED && dc_requires(contract, DC_CHECK_SUBNORMALS));
}

dc_cell_rules dc_cell_rules_for(const dc_subject *subject, const dc_contract *contract,
                                const dc_array *output) {
    const dc_trajectory *t = &subject->trajectory;
    const dc_type *type = &dc_types[output->dtype];
    const dc_type *narrow = &dc_types[contract->accumulator];
    dc_cell_rules r = {.t = t,
                       .output = output,
                       .is_previous = strcmp(output->name, "out") != 0,
                       .is_single = dc_trajectory_is_known(t),
                       .measures = !subject->on_the_way,
                       .max_ulp = subject->on_the_way ? INFINITY : contract->max_ulp,
                       .doubt = dc_trajectory_doubt(t),
                       .widening = 1,
                       .flush = dc_trajectory_flush(t),
                       .normal = ldexp(1, type->emin)};
    if (narrow->precision < type->precision) {
        r.widening = ldexp(1, type->precision - narrow->precision);
        r.normal = ldexp(1, narrow->emin);
        r.flush = ldexp(r.flush, narrow->emin - type->emin);
        r.underflow = ldexp(r.flush, 1 - narrow->precision);
    }
    /* A form that divides by a long time step underflows that much sooner. */
    r.flush = dc_requires(contract, DC_CHECK_SUBNORMALS) ? fmin(r.flush, r.normal * 0x1p24)
                                                         : r.flush * 0x1p20;
    r.may_flush = !dc_requires(contract, DC_CHECK_SUBNORMALS);
    return r;
}

/* The kernel's cell or the oracle's is not finite. */
static dc_mark rule_special(const dc_cell_rules *r, const dc_stretch *s, int i, bool unchanged,
                            double got) {
    double exact = s->high[i];
    if (isnan(exact) ? isnan(got) : got == exact)
        return DC_MARK_RIGHT;
    if (unchanged && s->slack[i] == 0)
        return DC_MARK_CHANGED;
    bool tainted = dc_trajectory_tainted(r->t, unchanged, s->begin + i);
    if (!tainted && dc_may_overflow(r->t, s, i))
        return DC_MARK_OVERFLOW;
    if (isfinite(exact))
        return !tainted ? DC_MARK_NAN_MADE : isinf(s->slack[i]) ? DC_MARK_OVERFLOW : DC_MARK_RIGHT;
    /* A form that splits the centre's weight meets infinities of both signs. */
    return isnan(got) || (isinf(got) && r->t->problem->grid.is_wave) ? DC_MARK_RIGHT
                                                                     : DC_MARK_NAN_LOST;
}

/* For an exponent of up to twice a double's. */
static double scaled(double x, int exponent) {
    uint64_t bits[2] = {(uint64_t)(exponent / 2 + 1023) << 52,
                        (uint64_t)(exponent - exponent / 2 + 1023) << 52};
    double powers[2];
    memcpy(powers, bits, sizeof powers);
    return x * powers[0] * powers[1];
}

/* Fills in the measures from MPFR, and returns the error. */
static long double measure_exactly(const dc_cell_rules *r, int64_t cell, double slack,
                                   dc_cell_ruling *result) {
    dc_step step = dc_trajectory_step(r->t);
    dc_exact exact;
    r->t->oracle->decide(&step, 1, &cell, 1, &exact);
    long double error = fabsl((dc_cell(r->output, cell) - exact.value) -
                              exact.residual * dc_power_of_two(exact.ulp_exponent));
    result->error = (double)error;
    result->ulp = (double)(error * dc_power_of_two(-exact.ulp_exponent));
    result->share = (double)(error / slack);
    result->is_zero = exact.flags & DC_IS_ZERO;
    return error;
}

dc_cell_ruling dc_rule_cell(const dc_cell_rules *r, const dc_stretch *s, int i, bool unchanged) {
    int64_t cell = s->begin + i;
    double got = dc_cell(r->output, cell);
    dc_cell_ruling result = {.ulp = NAN, .share = NAN};
    if (!isfinite(got) || !isfinite(s->high[i])) {
        result.mark = rule_special(r, s, i, unchanged, got);
        result.ulp = result.mark > DC_MARK_FLUSHED ? INFINITY : NAN;
        return result;
    }
    double slack = s->slack[i] > 0 ? s->slack[i] * r->widening + r->underflow : 0;
    double doubt = dc_doubt_of(r->doubt, s->slack[i]);
    int exponent = dc_ulp_exponent(r->output->dtype, s->high[i], s->low[i]);
    bool is_vague = r->measures && scaled(doubt, -exponent) > 0x1p-8;
    result.error = fabs((got - s->high[i]) - s->low[i]);
    result.ulp = scaled(result.error, -exponent);
    result.share = slack > 0 ? result.error / slack : NAN;
    result.is_zero = s->high[i] == 0 && doubt == 0;
    bool is_beyond = result.error > slack + doubt;
    if (r->is_single && doubt > 0 && (is_vague || fabs(result.error - slack) <= doubt)) {
        is_beyond = measure_exactly(r, cell, slack, &result) > slack;
        is_vague = false;
    }
    if (!r->measures || is_vague || result.is_zero)
        result.ulp = NAN;

    bool is_kept = !r->may_flush && got != 0 && fabs(got) < r->normal;
    if (is_beyond)
        result.mark = result.error <= slack + r->flush && (slack > 0 || got == 0) && !is_kept
                          ? DC_MARK_FLUSHED
                      : unchanged && slack == 0 ? DC_MARK_CHANGED
                                                : DC_MARK_BEYOND;
    else if (result.ulp > r->max_ulp || (result.is_zero && got != 0 && r->max_ulp < INFINITY))
        result.mark = DC_MARK_OVER_LIMIT;
    else if (isinf(slack) && r->is_single)
        result.mark = DC_MARK_OVERFLOW;
    else if (is_vague && r->max_ulp < INFINITY)
        result.mark = DC_MARK_UNMEASURED;
    else if (!r->is_single &&
             !(slack <= VACUOUS * r->t->largest || slack <= VACUOUS * fabs(s->high[i])))
        result.mark = DC_MARK_VACUOUS;
    return result;
}
