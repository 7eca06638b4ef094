/* What the reports of a bisection share. */
#include "reports/bisect/steps.h"

#include <string.h>

enum { SHORTEST_HASH = 7 };

const char *dc_shift_name(dc_shift_kind kind) {
    static const char *const names[] = {[DC_SHIFT_UNMEASURED] = "unmeasured",
                                        [DC_SHIFT_NONE] = "none",
                                        [DC_SHIFT_NOISY] = "noisy",
                                        [DC_SHIFT_VARYING] = "varying",
                                        [DC_SHIFT_SLOWER] = "slower",
                                        [DC_SHIFT_FASTER] = "faster",
                                        [DC_SHIFT_BITS] = "bits",
                                        [DC_SHIFT_BEGINS_TO_VARY] = "begins-to-vary"};
    return names[kind];
}

static bool starts_a_hash(const dc_items *line, const char *digits) {
    for (int i = 0; i < line->count; i++)
        if (strncmp(((const dc_commit *)line->at[i])->hash, digits, SHORTEST_HASH) == 0)
            return true;
    return false;
}

/* A run of digits alone may be a size, and one of letters alone a word. */
static dc_masked mask(const dc_items *line, const char *text, bool any_mixture) {
    dc_masked masked = {""};
    while (*text) {
        size_t length = strspn(text, "0123456789abcdef");
        bool is_mixed = strspn(text, "0123456789") < length && strspn(text, "abcdef") < length;
        if (length >= SHORTEST_HASH && ((any_mixture && is_mixed) || starts_a_hash(line, text)))
            dc_append(masked.text, sizeof masked.text, "", "[hash]");
        else
            dc_append(masked.text, sizeof masked.text, "", "%.*s", (int)(length + !length), text);
        text += length + !length;
    }
    return masked;
}

dc_masked dc_masked_subject(const dc_span *step) {
    return mask(step->line, dc_span_end(step)->subject, true);
}

dc_masked dc_masked_output(const dc_span *step, const char *output) {
    return mask(step->line, output, false);
}
