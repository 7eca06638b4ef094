/* Takes back what a case concluded from digits that its outputs do not have. A violation stands
 * only if every value that the text may stand for has it, and a pass only if none does. */
#include "verifier/repeat/inquiry.h"
#include "verifier/repeat/printing.h"

enum {
    OF_VALUES = DC_BIT(DC_CHECK_EXACT) | DC_BIT(DC_CHECK_ACCURACY) | DC_BIT(DC_CHECK_NAN) |
                DC_BIT(DC_CHECK_SUBNORMALS) | DC_BIT(DC_CHECK_ZEROS),
    OF_SAMENESS =
        DC_BIT(DC_CHECK_REPEATABLE) | DC_BIT(DC_CHECK_AGREEMENT) | DC_BIT(DC_CHECK_INVARIANT)
};

typedef enum stand_in { LEAST, GREATEST, BEST } stand_in;

/* Sets of checks, over all repetitions. */
typedef struct weighing {
    uint32_t as_read, at_worst, at_best;
    bool adds_errors; /* some elements are wrong only as they were read */
} weighing;

static uint32_t judge(dc_inquiry *inquiry, const dc_arrays *outputs, int64_t *elements) {
    dc_judgement judgement;
    uint32_t violated = 0;
    dc_judge(inquiry->subject, &inquiry->c->contract, outputs, &judgement);
    for (int check = 0; check < DC_CHECKS; check++)
        violated |= judgement.checks[check].violated ? DC_BIT(check) : 0;
    *elements = judgement.wrong;
    return violated;
}

static void fill(const dc_subject *subject, const dc_array *read, dc_digits digits, stand_in which,
                 const dc_array *copy) {
    int64_t answers = dc_problem_answers(&subject->problem, read->name);
    for (int64_t i = 0; digits.significant && i < read->count && i < answers; i++) {
        uint64_t bits = dc_get(read, i);
        uint64_t range[2];
        if (which == BEST) {
            uint64_t right = dc_subject_answer(subject, read->name, i, DC_NAN_IGNORE);
            dc_put(copy, i, dc_printed_nearest(digits, read->dtype, bits, right));
        } else {
            dc_printed_range(digits, read->dtype, bits, range);
            dc_put(copy, i, range[which]);
        }
    }
}

static dc_status weigh(dc_inquiry *inquiry, const dc_arrays *read, const dc_digits *digits,
                       weighing *w) {
    dc_arrays copy = {0};
    int64_t wrong_as_read;
    int64_t wrong = 0;
    w->as_read |= judge(inquiry, read, &wrong_as_read);
    dc_status status = dc_arrays_copy(&copy, read, &inquiry->error);
    for (stand_in which = LEAST; status == DC_OK && which <= BEST; which++) {
        for (int i = 0; i < read->count; i++)
            fill(inquiry->subject, &read->items[i], digits[i], which, &copy.items[i]);
        *(which == BEST ? &w->at_best : &w->at_worst) |= judge(inquiry, &copy, &wrong);
    }
    w->adds_errors |= wrong < wrong_as_read;
    dc_arrays_free(&copy);
    return status;
}

static void reopen(dc_inquiry *inquiry, int check, const char *why) {
    dc_finding *finding = &inquiry->result->findings[check];
    if (finding->undecided && !finding->violated)
        return;
    *finding = (dc_finding){.verdict = DC_SKIP, .undecided = true};
    dc_print(finding->detail, sizeof finding->detail, "%s", why);
}

static void reopen_values(dc_inquiry *inquiry, const dc_printing *printing) {
    weighing w = {0};
    for (int i = 0; i < printing->count; i++)
        if (!dc_inquiry_ok(inquiry, weigh(inquiry, &printing->outputs[i], printing->digits[i], &w)))
            return;
    /* Steps that start or end at a blurred field have no bound that allows for it. */
    bool has_steps = inquiry->c->snapshots.count;
    for (int check = 0; check < DC_CHECKS; check++) {
        dc_finding *finding = &inquiry->result->findings[check];
        uint32_t bit = DC_BIT(check) & OF_VALUES;
        if (finding->violated && (w.at_best & bit)) {
            if (w.adds_errors || has_steps)
                finding->diagnosis = dc_diagnosed(
                    DC_CAUSE_UNKNOWN, "the errors of printing are mixed with the kernel's");
        } else if (finding->violated && bit && (has_steps || (w.as_read & bit))) {
            inquiry->decided &= !dc_requires(&inquiry->c->contract, check);
            reopen(inquiry, check, "the error may come from printing too few digits");
        } else if (finding->held && !finding->violated && bit &&
                   (has_steps || (w.at_worst & bit))) {
            reopen(inquiry, check,
                   "it holds as printed, but the missing digits could hide an error");
        }
    }
    if (!w.at_best)
        inquiry->result->contrasts[DC_ERROR_AT].output = NULL;
}

/* Equal values print alike, so arrays that were printed alike differ wherever their text does. */
static bool surely_differ(const dc_array *a, dc_digits of_a, const dc_array *b, dc_digits of_b) {
    bool alike = dc_printed_alike(of_a, of_b);
    if (a->count != b->count || a->dtype != b->dtype)
        return true;
    for (int64_t i = 0; i < a->count; i++) {
        uint64_t x = dc_get(a, i);
        uint64_t y = dc_get(b, i);
        if (!dc_same_bits(a->dtype, x, y) &&
            (alike || dc_printed_apart(a->dtype, of_a, x, of_b, y)))
            return true;
    }
    return false;
}

static bool surely_varies(const dc_printing *p) {
    for (int i = 0; i < p->count; i++)
        for (int j = 0; j < i; j++)
            for (int o = 0; o < p->outputs[i].count; o++)
                if (surely_differ(&p->outputs[i].items[o], p->digits[i][o], &p->outputs[j].items[o],
                                  p->digits[j][o]))
                    return true;
    return false;
}

/* Where no order rounds and the outputs are right, 3 is taken for 3. */
static bool needs_no_digits(const dc_inquiry *inquiry, const dc_printing *printing) {
    bool is_right = true;
    for (int check = 0; check < DC_CHECKS; check++)
        is_right &= !inquiry->result->findings[check].violated;
    return printing->is_round && is_right && !inquiry->result->order_matters &&
           !inquiry->subject->problem.op->opaque;
}

void dc_allow_for_printing(dc_inquiry *inquiry) {
    const dc_printing *printing = inquiry->executor->printing;
    if (!printing || inquiry->ending != DC_RETURNED || needs_no_digits(inquiry, printing))
        return;
    dc_inquiry_note(inquiry, "%s", printing->warning);
    if (inquiry->subject->problem.op->opaque)
        inquiry->decided = false;
    else
        reopen_values(inquiry, printing);
    for (int check = 0; printing->in_outputs && check < DC_CHECKS; check++) {
        const dc_finding *finding = &inquiry->result->findings[check];
        if (DC_BIT(check) & OF_SAMENESS && finding->held && !finding->violated)
            reopen(inquiry, check, "the text is equal, but has too few digits to show equal bits");
    }
    if (inquiry->result->findings[DC_CHECK_REPEATABLE].violated && !surely_varies(printing)) {
        reopen(inquiry, DC_CHECK_REPEATABLE, "the outputs differ only as their printing does");
        inquiry->result->contrasts[DC_VARIED_AT].output = NULL;
        inquiry->decided &= !dc_requires(&inquiry->c->contract, DC_CHECK_REPEATABLE);
    }
}
