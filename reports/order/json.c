/* The format is described in docs/order.md. */
#include "reports/order/order.h"

static json_t *shape_json(const dc_shape *shape) {
    static const char *const joins[] = {[DC_JOIN_TERM] = "term",
                                        [DC_JOIN_SEQUENCE] = "sequence",
                                        [DC_JOIN_PAIRWISE] = "pairwise",
                                        [DC_JOIN_FUSED] = "fused"};
    json_t *parts = json_array();
    for (const dc_part *part = shape->parts; part < shape->parts + shape->part_count; part++)
        dc_json_append(&parts, json_pack("{sIsIsIsI}", "shape", (json_int_t)part->shape, "at",
                                         (json_int_t)part->at, "count", (json_int_t)part->count,
                                         "step", (json_int_t)part->step));
    return json_pack("{sssIso}", "join", joins[shape->kind], "terms", (json_int_t)shape->terms,
                     "parts", parts);
}

static json_t *arithmetic_json(const dc_ordering *ordering, const dc_arithmetic *a) {
    const char *mean = a->by_reciprocal ? "reciprocal" : "divide";
    return json_pack("{ss ss? si sb si ss ss?}", "accumulator", dc_accumulator_name(a->accumulator),
                     "inner", a->inner ? dc_accumulator_name(a->inner) : NULL, "inner_terms",
                     a->inner_terms, "keeps_operand", a->keeps_operand, "guard_bits", a->guard_bits,
                     "fused_rounding", a->truncates ? "zero" : "nearest", "mean",
                     ordering->is_mean ? mean : NULL);
}

static json_t *tree_json(const dc_ordering *ordering, const dc_shown_tree *tree) {
    return json_pack("{sI sI so so so so si si si}", "output", (json_int_t)tree->output, "shape",
                     (json_int_t)tree->shape, "words", dc_json_text(tree->words), "label",
                     dc_json_filled(tree->label), "arithmetic",
                     arithmetic_json(ordering, &tree->arithmetic), "evidence",
                     dc_json_text(dc_describe_evidence(ordering, tree).text), "tried", tree->tried,
                     "predicted", tree->predicted, "telling", tree->telling);
}

json_t *dc_ordering_json(const dc_ordering *ordering) {
    if (!ordering)
        return json_null();
    json_t *places = ordering->places ? json_array() : json_null();
    json_t *shapes = json_array();
    json_t *trees = json_array();
    for (int64_t i = 0; ordering->places && i < ordering->terms; i++)
        dc_json_append(&places, json_integer(ordering->places[i]));
    for (int i = 0; i < ordering->shapes.count; i++)
        dc_json_append(&shapes, shape_json(ordering->shapes.at[i]));
    for (int i = 0; i < ordering->tree_count; i++)
        dc_json_append(&trees, tree_json(ordering, &ordering->trees[i]));
    return json_pack("{sb so so sI sI sb so so so so sI sf}", "confirmed", ordering->confirmed,
                     "reason", dc_json_text(ordering->reason), "scope",
                     dc_json_text(dc_describe_scope(ordering).text), "output",
                     (json_int_t)ordering->trees[0].output, "length", (json_int_t)ordering->length,
                     "initial", ordering->has_initial, "places", places, "trees", trees, "shapes",
                     shapes, "difference", dc_json_text(ordering->difference), "calls",
                     (json_int_t)ordering->calls, "seconds", ordering->seconds);
}
