/* The JSON report. Its keys are an interface: add to them, and never change one. */
#include "reports/history/baseline.h"
#include "reports/json_text.h"
#include "reports/reports.h"
#include "reports/timing/timing.h"

enum { JSON_SCHEMA = 1 };

static json_t *list_of(dc_store *store, dc_query query, int64_t id, const char *columns) {
    json_t *list = json_array();
    for (dc_rows *row = dc_store_query(store, query, id); dc_rows_next(row);)
        dc_json_append(&list, dc_json_of_row(row, columns));
    return list;
}

static json_t *element_of(const dc_rows *row) {
    if (!dc_row_text(row, "output"))
        return json_null();
    json_t *element = json_pack("{sI}", "index", (json_int_t)dc_row_int(row, "element"));
    dc_json_update(
        &element,
        dc_json_of_row(
            row, "t:bits t:exact_bits r:ulp t:output t:value t:exact_value r:share r:condition"));
    return element;
}

static json_t *checks_of(dc_store *store, int64_t result_id) {
    json_t *checks = json_object();
    json_t *details = json_object();
    for (dc_rows *row = dc_store_query(store, DC_QUERY_CHECKS, result_id); dc_rows_next(row);) {
        json_t *detail = dc_json_of_row(row, "b:required t:detail t:cause t:seen_in");
        dc_json_set(&detail, "element", element_of(row));
        dc_json_set(&checks, dc_row_text(row, "name"), json_string(dc_row_text(row, "verdict")));
        dc_json_set(&details, dc_row_text(row, "name"), detail);
    }
    return json_pack("{so so}", "checks", checks, "details", details);
}

static json_t *fields_of(dc_store *store, int64_t result_id) {
    json_t *fields = json_object();
    for (dc_rows *row = dc_store_query(store, DC_QUERY_CONTRASTS, result_id); dc_rows_next(row);)
        dc_json_set(&fields, dc_row_text(row, "shows"),
                    dc_json_of_row(
                        row, "t:output i:step i:after_step i:cells t:first_cell t:extent t:seams "
                             "i:on_seams i:seam_distance r:l1 r:l2 r:max r:field_l1 r:field_l2 "
                             "r:field_max r:reference_l1 r:reference_l2 r:reference_max"));
    return fields;
}

static json_t *case_of(dc_store *store, const dc_rows *row) {
    int64_t id = dc_row_int(row, "result_id");
    json_t *object = json_pack("{ss}", "id", dc_row_text(row, "case_id"));
    dc_json_update(
        &object,
        dc_json_of_row(row,
                       "t:kernel t:op t:dtype t:reduce t:input t:params t:options t:device t:model "
                       "t:version t:library t:launcher i:nodes i:pes r:pe_spread t:label "
                       "t:verdict t:reason t:link i:reps i:patterns r:max_ulp r:max_share t:cause "
                       "t:evidence t:nan_behaviour i:exact_zeros i:missed_zeros r:strength "
                       "b:order_matters t:accumulator t:nan_policy r:ulp_limit t:notes t:rerun "
                       "t:form t:command i:round i:shard"));
    dc_rows *worst = dc_store_query(store, DC_QUERY_WORST, id);
    dc_json_set(&object, "worst", dc_rows_next(worst) ? element_of(worst) : json_null());
    dc_json_set(&object, "configurations",
                list_of(store, DC_QUERY_CONFIGURATIONS, id,
                        "i:workers t:model i:seeded_reps i:free_reps i:patterns"));
    dc_json_set(&object, "fields", fields_of(store, id));
    dc_rows *divergence = dc_store_query(store, DC_QUERY_DIVERGENCE, id);
    dc_json_set(&object, "difference",
                dc_rows_next(divergence)
                    ? dc_json_of_row(divergence,
                                     "t:output t:place i:line i:column i:element i:byte t:first "
                                     "t:second i:differing r:ulp_spread t:dtype b:dtype_assumed "
                                     "i:launch t:kernel")
                    : json_null());
    dc_json_update(&object, checks_of(store, id));
    return object;
}

static json_t *collectives_of(dc_store *store, int64_t run_id) {
    json_t *list = json_array();
    for (dc_rows *row = dc_store_query(store, DC_QUERY_COLLECTIVES, run_id); dc_rows_next(row);) {
        json_t *object = dc_json_of_row(
            row, "t:kernel t:library t:launcher t:reduce t:accuracy t:repeatable "
                 "t:agreement t:zeros i:unfinished r:max_share r:pe_spread t:nan_behaviour");
        dc_json_set(&object, "examples",
                    list_of(store, DC_QUERY_SMALLEST, dc_row_int(row, "first"),
                            "t:shows t:case_id t:dtype i:team i:n i:element i:pe "
                            "t:input_bits t:bits t:exact_bits t:input_value t:value"));
        dc_json_append(&list, object);
    }
    return list;
}

static json_t *sweep_of(dc_store *store, int64_t run_id) {
    dc_rows *row = dc_store_query(store, DC_QUERY_SWEEP, run_id);
    if (!dc_rows_next(row))
        return json_null();
    json_t *sweep =
        dc_json_of_row(row, "t:sweep_id i:shards i:only_shard r:budget i:extra_cases i:extra_reps");
    dc_json_set(&sweep, "parts",
                list_of(store, DC_QUERY_SHARDS, run_id,
                        "i:shard t:state t:verdict i:cases i:cases_left t:host t:started "
                        "r:seconds i:resumes i:rounds i:extra_cases i:extra_reps t:note"));
    return sweep;
}

static json_t *heading_of(dc_store *store, int64_t run_id) {
    json_t *heading = json_pack("{si}", "schema", JSON_SCHEMA);
    json_t *environment = json_object();
    dc_rows *row = dc_store_query(store, DC_QUERY_RUNS, run_id);
    if (dc_rows_next(row))
        dc_json_update(
            &heading,
            dc_json_of_row(
                row,
                "t:verdict t:seed i:exit_status i:run_id t:suite t:command t:started r:seconds"));
    row = dc_store_query(store, DC_QUERY_TOTALS, run_id);
    if (dc_rows_next(row))
        dc_json_set(
            &heading, "totals",
            dc_json_of_row(row, "i:pass i:fail i:xfail i:xpass i:skip i:inconclusive i:error"));
    for (row = dc_store_query(store, DC_QUERY_ENVIRONMENT, run_id); dc_rows_next(row);)
        dc_json_set(&environment, dc_row_text(row, "name"),
                    dc_json_text(dc_row_text(row, "value")));
    dc_json_set(&heading, "environment", environment);
    dc_json_set(&heading, "planted",
                list_of(store, DC_QUERY_PLANTED, run_id, "t:kernel t:cause b:caught b:skipped"));
    dc_json_set(&heading, "collectives", collectives_of(store, run_id));
    dc_json_set(&heading, "sweep", sweep_of(store, run_id));
    dc_json_set(&heading, "timing", dc_timing_json(store, run_id));
    dc_json_set(&heading, "baseline", dc_json_baseline(store, run_id));
    return heading;
}

/* A line for each case, so that a large run is never held as one tree. */
void dc_report_json(dc_store *store, int64_t run_id, dc_text *report) {
    dc_text_add_json(report, heading_of(store, run_id), 0);
    if (report->failed)
        return;
    report->length--; /* reopens the object */
    dc_text_add(report, ",\n \"cases\": [");
    const char *separator = "";
    for (dc_rows *row = dc_store_query(store, DC_QUERY_CASES, run_id); dc_rows_next(row);
         separator = ",") {
        dc_text_add(report, "%s\n  ", separator);
        dc_text_add_json(report, case_of(store, row), 0);
    }
    dc_text_add(report, "]}\n");
}
