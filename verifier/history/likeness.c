#include "verifier/history/likeness.h"

#include <math.h>
#include <string.h>

typedef enum likeness { UNKNOWN, SAME, PERHAPS_CHANCE, DIFFERENT } likeness;

static bool varies(const dc_outline_case *c) {
    return c->repeatable == DC_FAIL || c->repeatable == DC_ALLOWED;
}

bool dc_is_expected_to_fail(const dc_outline_case *c) {
    return c->verdict == DC_XFAIL || c->verdict == DC_XPASS;
}

bool dc_may_vary(const dc_outline_case *c) {
    return !c->must_repeat || (varies(c) && c->verdict == DC_XFAIL);
}

bool dc_has_bits(const dc_outline_case *c) {
    return c->configurations && c->verdict != DC_ERROR && c->verdict != DC_SKIP &&
           strcmp(c->cause, dc_cause_names[DC_CAUSE_CRASH]) != 0 &&
           strcmp(c->cause, dc_cause_names[DC_CAUSE_HANG]) != 0;
}

bool dc_is_serial(const dc_outline_case *c, const dc_bits *bits) {
    return bits->workers == 1 && strcmp(c->platform->device, "cpu") == 0 &&
           strcmp(c->cause, dc_cause_names[DC_CAUSE_PROCESS]) != 0 && c->repeatable != DC_SKIP;
}

static bool ran_freely(const dc_outline_case *c) {
    for (int i = 0; i < c->configurations; i++)
        if (c->bits[i].free)
            return true;
    return false;
}

/* Neither run promised one pattern. A known failure that varies may also happen not to. */
static bool is_lenient(const dc_outline_case *a, const dc_outline_case *b) {
    return (dc_may_vary(a) || dc_may_vary(b)) && (dc_may_vary(a) || dc_is_expected_to_fail(a)) &&
           (dc_may_vary(b) || dc_is_expected_to_fail(b));
}

static likeness compare_bits(const dc_bits *a, const dc_bits *b, bool lenient) {
    if (a->steady && a->steady == b->steady)
        return SAME;
    if (a->schedules && a->schedules == b->schedules)
        return a->seeded == b->seeded ? SAME : DIFFERENT;
    if (a->first_schedule && a->first_schedule == b->first_schedule)
        return a->first_seeded == b->first_seeded ? SAME : DIFFERENT;
    if (!a->steady || !b->steady)
        return UNKNOWN;
    return lenient ? PERHAPS_CHANCE : DIFFERENT;
}

/* With the same workers, and on the same model of GPU if there is a choice. */
static const dc_bits *counterpart(const dc_bits *bits, const dc_outline_case *other) {
    const dc_bits *found = NULL;
    for (int i = other->configurations - 1; i >= 0; i--) {
        const dc_bits *candidate = &other->bits[i];
        if (candidate->workers == bits->workers &&
            (!found || strcmp(candidate->model, bits->model) == 0))
            found = candidate;
    }
    return found;
}

/* The pattern of all its configurations, if they agree. */
static uint64_t only_pattern(const dc_outline_case *c) {
    for (int i = 1; i < c->configurations; i++)
        if (c->bits[i].steady != c->bits[0].steady)
            return 0;
    return c->bits[0].steady;
}

static void note_difference(dc_change *change, const dc_bits *a, const dc_bits *b) {
    bool steady = a->steady && b->steady;
    bool alike = a->schedules && a->schedules == b->schedules;
    if (!change->bits_before) {
        change->bits_before = a;
        change->bits_after = b;
    }
    change->kinds |= DC_BIT(DC_CHANGE_BITS);
    if (alike && (a->seeded == a->first_seeded) != (b->seeded == b->first_seeded))
        change->kinds |=
            DC_BIT(a->seeded == a->first_seeded ? DC_CHANGE_UNREPEATABLE : DC_CHANGE_REPEATABLE);
    if (steady || alike) {
        change->ulp_before = fmax(change->ulp_before, steady ? a->max_ulp : a->seeded_max_ulp);
        change->ulp_after = fmax(change->ulp_after, steady ? b->max_ulp : b->seeded_max_ulp);
    }
}

static dc_gap compare_configurations(dc_change *change, bool lenient) {
    const dc_outline_case *a = change->before;
    const dc_outline_case *b = change->after;
    likeness most = UNKNOWN;
    bool paired = false;
    for (int i = 0; i < b->configurations; i++) {
        const dc_bits *other = counterpart(&b->bits[i], a);
        bool serial = other && dc_is_serial(a, other) && dc_is_serial(b, &b->bits[i]);
        likeness found = other ? compare_bits(other, &b->bits[i], lenient && !serial) : UNKNOWN;
        if (found == DIFFERENT)
            note_difference(change, other, &b->bits[i]);
        paired |= other != NULL;
        change->partly |=
            found == UNKNOWN && !(only_pattern(a) && only_pattern(a) == b->bits[i].steady);
        most = found > most ? found : most;
    }
    if (paired)
        return most == UNKNOWN ? DC_GAP_VARIES : most == PERHAPS_CHANCE ? DC_GAP_CHANCE : DC_NO_GAP;
    if (only_pattern(a) && only_pattern(a) == only_pattern(b))
        return DC_NO_GAP;
    if (!only_pattern(a) || !only_pattern(b) || !a->must_be_invariant || !b->must_be_invariant)
        return DC_GAP_CONFIGURATIONS;
    note_difference(change, &a->bits[0], &b->bits[0]);
    return DC_NO_GAP;
}

static bool seeded_vary(const dc_outline_case *c) {
    for (int i = 0; i < c->configurations; i++)
        if (c->bits[i].seeded != c->bits[i].first_seeded)
            return true;
    return false;
}

/* Under a contract, by the check. Without one, only by what the same seeds gave. */
static void compare_repeatability(dc_change *change, bool lenient) {
    const dc_outline_case *a = change->before;
    const dc_outline_case *b = change->after;
    bool lost = lenient ? change->kinds & DC_BIT(DC_CHANGE_UNREPEATABLE) && !seeded_vary(a)
                        : a->repeatable == DC_PASS && varies(b);
    bool gained = lenient ? change->kinds & DC_BIT(DC_CHANGE_REPEATABLE) && !varies(b)
                          : varies(a) && b->repeatable == DC_PASS;
    change->kinds &= ~(DC_BIT(DC_CHANGE_UNREPEATABLE) | DC_BIT(DC_CHANGE_REPEATABLE));
    change->kinds |= lost     ? DC_BIT(DC_CHANGE_UNREPEATABLE)
                     : gained ? DC_BIT(DC_CHANGE_REPEATABLE)
                              : 0;
}

static bool is_mixed(const char *nan_behaviour) {
    return strcmp(nan_behaviour, "order-dependent") == 0 ||
           strcmp(nan_behaviour, "pe-dependent") == 0;
}

void dc_compare_cases(dc_change *change) {
    const dc_outline_case *a = change->before;
    const dc_outline_case *b = change->after;
    change->ulp_before = change->ulp_after = NAN;
    if (!dc_has_bits(a) || !dc_has_bits(b)) {
        change->kinds =
            a->verdict != b->verdict || (a->verdict != DC_PASS && dc_has_bits(a) != dc_has_bits(b))
                ? DC_BIT(DC_CHANGE_VERDICT)
                : 0;
        change->gap = a->verdict == DC_ERROR || b->verdict == DC_ERROR ||
                              (a->verdict == DC_PASS && b->verdict == DC_PASS)
                          ? DC_GAP_ERROR
                          : DC_GAP_SKIPPED;
        return;
    }
    bool lenient = is_lenient(a, b);
    change->gap = compare_configurations(change, lenient);
    compare_repeatability(change, lenient);
    if (change->ulp_after > change->ulp_before)
        change->kinds |= DC_BIT(DC_CHANGE_ULP);

    /* Free schedules show a known variation, or mixed answers to NaN, only some of the time. */
    bool by_chance = !change->kinds && (ran_freely(a) || ran_freely(b));
    bool expected = dc_is_expected_to_fail(a) && dc_is_expected_to_fail(b);
    if (a->verdict != b->verdict && !(by_chance && expected && (varies(a) || varies(b))))
        change->kinds |= DC_BIT(DC_CHANGE_VERDICT);
    bool may_mix = lenient && (expected || (!a->must_keep_nan && !b->must_keep_nan)) &&
                   (is_mixed(a->nan_behaviour) || is_mixed(b->nan_behaviour));
    if (strcmp(a->nan_behaviour, b->nan_behaviour) != 0 && !(by_chance && may_mix))
        change->kinds |= DC_BIT(DC_CHANGE_NAN);
}
