#include "reports/history/words.h"

#include "reports/details.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What follows a number of cases, as in "3 became unrepeatable". */
static const char *const change_words[] = {"with another verdict",
                                           "became unrepeatable",
                                           "with other NaN behaviour",
                                           "with a larger error",
                                           "with other bits",
                                           "became repeatable",
                                           "removed",
                                           "added"};

const char *const dc_gap_words[] = {
    [DC_NO_GAP] = "",
    [DC_GAP_SKIPPED] = "skipped, or without an output",
    [DC_GAP_VARIES] = "the bits vary, and no seeded schedule is in both runs",
    [DC_GAP_ERROR] = "ended in an error",
    [DC_GAP_CONFIGURATIONS] = "no worker count is in both runs",
    [DC_GAP_CHANCE] = "the bits differ, but may vary, and no seeded schedule is in both runs",
    [DC_GAP_NOT_REACHED] = "only one run got that far"};

static void add_bits(const dc_change *change, dc_text *text) {
    const dc_bits *a = change->bits_before;
    const dc_bits *b = change->bits_after;
    bool steady = a->steady && b->steady;
    dc_text_add(text, "other bits%s", steady ? "" : " under the same seeds");
    if (b->workers && change->after->configurations > 1)
        dc_text_add(text, ", first on %d worker%s", b->workers, dc_plural(b->workers));
}

static void add_errors(const dc_change *change, dc_text *text) {
    dc_short_text before = dc_ulp_text(change->ulp_before);
    dc_short_text after = dc_ulp_text(change->ulp_after);
    if (strcmp(before.text, after.text) == 0)
        dc_text_add(text, "error %.9g → %.9g ulp", change->ulp_before, change->ulp_after);
    else
        dc_text_add(text, "error %s → %s ulp", before.text, after.text);
}

static void add_kind(const dc_change *change, dc_change_kind kind, dc_text *text) {
    const dc_outline_case *a = change->before;
    const dc_outline_case *b = change->after;
    switch (kind) {
    case DC_CHANGE_VERDICT:
        dc_text_add(text, "%s", dc_verdict_names[a->verdict]);
        if (*a->cause && a->verdict == b->verdict)
            dc_text_add(text, " (%s)", a->cause);
        dc_text_add(text, " → %s", dc_verdict_names[b->verdict]);
        if (*b->cause && (b->verdict == DC_FAIL || b->verdict == DC_XFAIL))
            dc_text_add(text, " (%s)", b->cause);
        break;
    case DC_CHANGE_UNREPEATABLE:
        dc_text_add(text, "became unrepeatable");
        if (b->patterns > 1)
            dc_text_add(text, ", with %" PRId64 " patterns", b->patterns);
        break;
    case DC_CHANGE_NAN:
        dc_text_add(text, "NaN %s → %s", a->nan_behaviour, b->nan_behaviour);
        break;
    case DC_CHANGE_ULP:
        add_errors(change, text);
        break;
    case DC_CHANGE_BITS:
        add_bits(change, text);
        if (change->ulp_after < change->ulp_before) {
            dc_text_add(text, "; ");
            add_errors(change, text);
        }
        break;
    case DC_CHANGE_ADDED:
        dc_text_add(text, "added (%s)", dc_verdict_names[b->verdict]);
        break;
    default:
        dc_text_add(text, "%s", change_words[kind]);
    }
}

void dc_add_change_text(const dc_change *change, dc_text *text) {
    const char *separator = "";
    for (int kind = 0; kind < DC_CHANGE_KINDS; kind++)
        if (change->kinds & DC_BIT(kind)) {
            dc_text_add(text, "%s", separator);
            add_kind(change, (dc_change_kind)kind, text);
            separator = "; ";
        }
    if (!change->kinds)
        dc_text_add(text, "%s", dc_gap_words[change->gap]);
}

const char *dc_changes_verdict(const dc_changes *changes) {
    return changes->status == DC_OK       ? "unchanged"
           : changes->status == DC_BROKEN ? "changed"
                                          : "inconclusive";
}

void dc_add_changes_summary(const dc_changes *changes, dc_text *text) {
    int changed = changes->changed.count;
    const char *separator = " (";
    if (changed)
        dc_text_add(text, "%d case%s changed", changed, dc_plural(changed));
    for (int kind = 0; kind < DC_CHANGE_KINDS; kind++)
        if (changes->kinds[kind]) {
            dc_text_add(text, "%s%" PRId64 " %s", separator, changes->kinds[kind],
                        change_words[kind]);
            separator = ", ";
        }
    if (changed)
        dc_text_add(text, "), %" PRId64 " the same", changes->same);
    else
        dc_text_add(text, "%" PRId64 " case%s the same", changes->same, dc_plural(changes->same));
    if (changes->uncompared.count)
        dc_text_add(text, ", %d not compared", changes->uncompared.count);
}

const char *dc_baseline_word(const dc_baseline_summary *summary) {
    if (!summary->updating || summary->verdict != DC_PASS)
        return dc_verdict_names[summary->verdict];
    return summary->counts[DC_BASELINE_ADDED] + summary->counts[DC_BASELINE_CHANGED] +
                   summary->absent
               ? "updated"
               : "unchanged";
}

void dc_add_baseline_summary(const dc_baseline_summary *summary, dc_text *text) {
    static const char *const words[] = {"with other bits", "missing", "not recorded",
                                        "changed",         "added",   "not compared"};
    int64_t matches = summary->counts[DC_BASELINE_MATCH];
    dc_text_add(text, "%" PRId64 " case%s the same", matches, dc_plural(matches));
    for (int i = 0; i < DC_COUNT(words); i++)
        if (summary->counts[i])
            dc_text_add(text, ", %" PRId64 " %s", summary->counts[i], words[i]);
    if (summary->absent)
        dc_text_add(text, ", %" PRId64 " %s", summary->absent,
                    summary->updating ? "removed" : "no longer in the suite");
}
