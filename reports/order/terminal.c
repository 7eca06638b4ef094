#include "reports/order/order.h"
#include "reports/study/study.h"

#include <inttypes.h>
#include <stdlib.h>

dc_order_words dc_describe_scope(const dc_ordering *o) {
    dc_order_words words;
    char *text = words.text;
    dc_print(text, sizeof words.text, "out[%" PRId64 "]", o->trees[0].output);
    if (o->tree_count == 2 && o->trees[1].output != o->trees[0].output)
        dc_append(text, sizeof words.text, " and ", "out[%" PRId64 "]", o->trees[1].output);
    dc_append(text, sizeof words.text, ", ", "a group of %" PRId64 " term%s%s", o->length,
              dc_plural(o->length), o->has_initial ? " of which term 0 is initial" : "");
    if (o->places && o->confirmed)
        dc_append(text, sizeof words.text, "; ",
                  "only %" PRId64 " of them, evenly spread, with the others zero", o->terms);
    else if (o->places)
        dc_append(text, sizeof words.text, "; ", "only three of them, with the others zero");
    return words;
}

static bool has_fused(const dc_ordering *ordering) {
    for (int i = 0; i < ordering->shapes.count; i++)
        if (((const dc_shape *)ordering->shapes.at[i])->kind == DC_JOIN_FUSED)
            return true;
    return false;
}

dc_order_words dc_describe_evidence(const dc_ordering *ordering, const dc_shown_tree *tree) {
    dc_order_words words = {"read from a single call, on values for which each order gives other "
                            "bits; it cannot be confirmed by another call"};
    const dc_arithmetic *a = &tree->arithmetic;
    char *text = words.text;
    if (!ordering->confirmed)
        return words;
    dc_print(text, sizeof words.text, "adding in");
    if (a->inner)
        dc_append(text, sizeof words.text, " ", "%s up to %d terms and beyond that in",
                  dc_accumulator_name(a->inner), a->inner_terms);
    dc_append(text, sizeof words.text, " ", "%s", dc_accumulator_name(a->accumulator));
    if (has_fused(ordering))
        dc_append(text, sizeof words.text, ", ",
                  "with %d guard bit%s and rounding %s in fused operations", a->guard_bits,
                  dc_plural(a->guard_bits), a->truncates ? "towards zero" : "to nearest");
    dc_append(text, sizeof words.text, ", ",
              "it predicted the bits of %d of %d fresh inputs; on %d of them another order gives "
              "other bits",
              tree->predicted, tree->tried, tree->telling);
    return words;
}

void dc_add_ordering(const dc_ordering *ordering, dc_text *text) {
    if (!ordering)
        return;
    int *names = calloc((size_t)ordering->shapes.count + 1, sizeof *names);
    text->failed |= !names;
    dc_text_add(text, "\nOrder of summation\n");
    dc_add_paragraph(text, "  ", 4, "%s", dc_describe_scope(ordering).text);
    if (ordering->reason)
        dc_add_paragraph(text, ordering->tree_count ? "  note: " : "  not recovered: ", 4, "%s",
                         ordering->reason);
    for (int i = 0; names && i < ordering->tree_count; i++) {
        const dc_shown_tree *tree = &ordering->trees[i];
        const char *name = ordering->tree_count == 1 ? "tree" : i ? "second tree" : "first tree";
        dc_add_paragraph(text, "  ", 4, "%s%s%s%s: %s", name, *tree->label ? " (" : "", tree->label,
                         *tree->label ? ")" : "", tree->words);
        dc_draw_tree(ordering, tree->shape, names, text);
        dc_add_paragraph(text, "    ", 4, "%s", dc_describe_evidence(ordering, tree).text);
    }
    if (ordering->difference)
        dc_add_paragraph(text, "  difference: ", 4, "%s", ordering->difference);
    dc_text_add(text, "  %" PRId64 " call%s in %.1f s\n", ordering->calls,
                dc_plural(ordering->calls), ordering->seconds);
    free(names);
}
