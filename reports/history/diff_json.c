/* The same as JSON. Cases are written one by one, since there may be very many. */
#include "reports/history/diff.h"
#include "reports/history/words.h"
#include "reports/json_text.h"

#include <inttypes.h>
#include <math.h>

static json_t *run_of(const dc_outline *run) {
    return json_pack("{so sI so so so so si so}", "store",
                     dc_json_text(dc_store_path(run->run.store)), "run_id", (json_int_t)run->run.id,
                     "suite", dc_json_filled(run->suite), "seed", dc_json_text(run->seed),
                     "started", dc_json_text(run->started), "verdict", dc_json_filled(run->verdict),
                     "cases", run->cases.count, "incomplete", dc_json_filled(run->lacks));
}

/* `bits` is the configuration whose bits changed, or NULL. */
static json_t *side_of(const dc_outline_case *c, const dc_bits *bits, bool steady, double ulp) {
    if (!c)
        return json_null();
    dc_short_text hash = {""};
    if (bits && steady)
        dc_print(hash.text, sizeof hash.text, "%016" PRIx64, bits->steady);
    const dc_platform *p = c->platform;
    return json_pack("{ss so sI so so so so so so so so}", "verdict", dc_verdict_names[c->verdict],
                     "cause", dc_json_filled(c->cause), "patterns", (json_int_t)c->patterns,
                     "pattern", dc_json_filled(hash.text), "max_ulp",
                     dc_json_real(isnan(ulp) ? c->max_ulp : ulp), "nan_behaviour",
                     dc_json_filled(c->nan_behaviour), "device", dc_json_text(p->device), "model",
                     dc_json_filled(p->model), "library", dc_json_filled(p->library), "launcher",
                     dc_json_filled(p->launcher), "label", dc_json_filled(p->label));
}

static json_t *change_of(const dc_change *change) {
    const dc_outline_case *c = dc_change_case(change);
    const dc_bits *a = change->bits_before;
    const dc_bits *b = change->bits_after;
    json_t *kinds = json_array();
    dc_text detail = {0};
    dc_add_change_text(change, &detail);
    for (int kind = 0; kind < DC_CHANGE_KINDS; kind++)
        if (change->kinds & DC_BIT(kind))
            dc_json_append(&kinds, json_string(dc_change_names[kind]));
    bool steady = a && b && a->steady && b->steady;
    json_t *object =
        json_pack("{so so so so so so so so so}", "id", dc_json_text(c->id), "kernel",
                  dc_json_text(c->kernel), "case", dc_json_text(c->name), "kinds", kinds, "reason",
                  dc_json_filled(change->kinds ? "" : dc_gap_names[change->gap]), "detail",
                  detail.failed ? NULL : dc_json_text(dc_text_get(&detail)), "workers",
                  b && b->workers ? json_integer(b->workers) : json_null(), "before",
                  side_of(change->before, a, steady, change->ulp_before), "after",
                  side_of(change->after, b, steady, change->ulp_after));
    dc_text_free(&detail);
    return object;
}

static json_t *shift_of(const dc_shift *shift) {
    return json_pack("{so so so}", "name", dc_json_text(shift->name), "before",
                     dc_json_filled(shift->before), "after", dc_json_filled(shift->after));
}

static json_t *totals_of(const dc_changes *c) {
    json_t *totals = json_pack("{sI sI sI si si}", "paired", (json_int_t)c->paired, "same",
                               (json_int_t)c->same, "partly", (json_int_t)c->partly, "changed",
                               c->changed.count, "uncompared", c->uncompared.count);
    for (int kind = 0; kind < DC_CHANGE_KINDS; kind++)
        dc_json_set(&totals, dc_change_names[kind], json_integer(c->kinds[kind]));
    return totals;
}

static void add_value(dc_text *report, const char *lead, json_t *value) {
    dc_text_add(report, "%s", lead);
    dc_text_add_json(report, value, JSON_ENCODE_ANY);
}

typedef enum list_kind { SHIFTS, NOTES, CHANGES } list_kind;

static void add_list(dc_text *report, const char *key, const dc_items *items, list_kind kind) {
    dc_text_add(report, ",\n \"%s\": [", key);
    for (int i = 0; i < items->count; i++)
        add_value(report, i ? ",\n  " : "\n  ",
                  kind == SHIFTS  ? shift_of(items->at[i])
                  : kind == NOTES ? dc_json_text(items->at[i])
                                  : change_of(items->at[i]));
    dc_text_add(report, "]");
}

void dc_report_changes_json(const dc_changes *changes, dc_text *report) {
    dc_text_add(report, "{\"schema\": 1, \"verdict\": \"%s\", \"exit_status\": %d",
                dc_changes_verdict(changes), (int)changes->status);
    add_value(report, ",\n \"before\": ", run_of(&changes->before));
    add_value(report, ",\n \"after\": ", run_of(&changes->after));
    add_value(report, ",\n \"totals\": ", totals_of(changes));
    add_list(report, "environment", &changes->environment, SHIFTS);
    add_list(report, "notes", &changes->notes, NOTES);
    add_list(report, "changes", &changes->changed, CHANGES);
    add_list(report, "uncompared", &changes->uncompared, CHANGES);
    dc_text_add(report, "}\n");
}
