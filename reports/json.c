/* The JSON report. Its keys are an interface: add to them, and never change one. */
#include "reports/history/baseline.h"
#include "reports/json_text.h"
#include "reports/reports.h"

#include <math.h>

enum { JSON_SCHEMA = 1 };

/* `columns` lists names, each after the letter of its type: t for text, i for an integer, b for a
 * truth value, and r for a real, which is null unless it is finite. */
static json_t *object_of(const dc_rows *row, const char *columns) {
    json_t *object = json_object();
    for (const char *at = columns; *at; at += *at == ' ') {
        char name[32];
        dc_print(name, sizeof name, "%.*s", (int)strcspn(at + 2, " "), at + 2);
        json_t *value = json_null();
        if (*at == 't')
            value = dc_json_text(dc_row_text(row, name));
        else if (*at == 'b')
            value = json_boolean(dc_row_int(row, name));
        else if (isfinite(dc_row_real(row, name)))
            value = *at == 'i' ? json_integer(dc_row_int(row, name))
                               : json_real(dc_row_real(row, name));
        json_object_set_new(object, name, value);
        at += 2 + strlen(name);
    }
    return object;
}

static json_t *list_of(dc_store *store, dc_query query, int64_t id, const char *columns) {
    json_t *list = json_array();
    for (dc_rows *row = dc_store_query(store, query, id); dc_rows_next(row);)
        json_array_append_new(list, object_of(row, columns));
    return list;
}

static json_t *element_of(const dc_rows *row) {
    if (!dc_row_text(row, "output"))
        return json_null();
    json_t *element = json_pack("{sI}", "index", (json_int_t)dc_row_int(row, "element"));
    json_object_update_new(
        element,
        object_of(row,
                  "t:bits t:exact_bits r:ulp t:output t:value t:exact_value r:share r:condition"));
    return element;
}

static void add_checks(dc_store *store, int64_t result_id, json_t *object) {
    json_t *checks = json_object();
    json_t *details = json_object();
    for (dc_rows *row = dc_store_query(store, DC_QUERY_CHECKS, result_id); dc_rows_next(row);) {
        json_t *detail = object_of(row, "b:required t:detail t:cause t:seen_in");
        json_object_set_new(detail, "element", element_of(row));
        json_object_set_new(checks, dc_row_text(row, "name"),
                            json_string(dc_row_text(row, "verdict")));
        json_object_set_new(details, dc_row_text(row, "name"), detail);
    }
    json_object_set_new(object, "checks", checks);
    json_object_set_new(object, "details", details);
}

static json_t *fields_of(dc_store *store, int64_t result_id) {
    json_t *fields = json_object();
    for (dc_rows *row = dc_store_query(store, DC_QUERY_CONTRASTS, result_id); dc_rows_next(row);)
        json_object_set_new(
            fields, dc_row_text(row, "shows"),
            object_of(row, "t:output i:step i:after_step i:cells t:first_cell t:extent t:seams "
                           "i:on_seams i:seam_distance r:l1 r:l2 r:max r:field_l1 r:field_l2 "
                           "r:field_max r:reference_l1 r:reference_l2 r:reference_max"));
    return fields;
}

static json_t *case_of(dc_store *store, const dc_rows *row) {
    int64_t id = dc_row_int(row, "result_id");
    json_t *object = json_pack("{ss}", "id", dc_row_text(row, "case_id"));
    json_object_update_new(
        object,
        object_of(row, "t:kernel t:op t:dtype t:reduce t:input t:params t:options t:device t:model "
                       "t:version t:library t:launcher i:nodes i:pes r:pe_spread t:label "
                       "t:verdict t:reason t:link i:reps i:patterns r:max_ulp r:max_share t:cause "
                       "t:evidence t:nan_behaviour i:exact_zeros i:missed_zeros r:strength "
                       "b:order_matters t:accumulator t:nan_policy r:ulp_limit t:notes t:rerun "
                       "t:form t:command i:round i:shard"));
    dc_rows *worst = dc_store_query(store, DC_QUERY_WORST, id);
    json_object_set_new(object, "worst", dc_rows_next(worst) ? element_of(worst) : json_null());
    json_object_set_new(object, "configurations",
                        list_of(store, DC_QUERY_CONFIGURATIONS, id,
                                "i:workers t:model i:seeded_reps i:free_reps i:patterns"));
    json_object_set_new(object, "fields", fields_of(store, id));
    dc_rows *divergence = dc_store_query(store, DC_QUERY_DIVERGENCE, id);
    json_object_set_new(object, "difference",
                        dc_rows_next(divergence)
                            ? object_of(divergence,
                                        "t:output t:place i:line i:column i:element i:byte t:first "
                                        "t:second i:differing r:ulp_spread t:dtype b:dtype_assumed "
                                        "i:launch t:kernel")
                            : json_null());
    add_checks(store, id, object);
    return object;
}

static json_t *collectives_of(dc_store *store, int64_t run_id) {
    json_t *list = json_array();
    for (dc_rows *row = dc_store_query(store, DC_QUERY_COLLECTIVES, run_id); dc_rows_next(row);) {
        json_t *object = object_of(
            row, "t:kernel t:library t:launcher t:reduce t:accuracy t:repeatable "
                 "t:agreement t:zeros i:unfinished r:max_share r:pe_spread t:nan_behaviour");
        json_object_set_new(object, "examples",
                            list_of(store, DC_QUERY_SMALLEST, dc_row_int(row, "first"),
                                    "t:shows t:case_id t:dtype i:team i:n i:element i:pe "
                                    "t:input_bits t:bits t:exact_bits t:input_value t:value"));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *sweep_of(dc_store *store, int64_t run_id) {
    dc_rows *row = dc_store_query(store, DC_QUERY_SWEEP, run_id);
    if (!dc_rows_next(row))
        return json_null();
    json_t *sweep =
        object_of(row, "t:sweep_id i:shards i:only_shard r:budget i:extra_cases i:extra_reps");
    json_object_set_new(sweep, "parts",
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
        json_object_update_new(
            heading,
            object_of(
                row,
                "t:verdict t:seed i:exit_status i:run_id t:suite t:command t:started r:seconds"));
    row = dc_store_query(store, DC_QUERY_TOTALS, run_id);
    if (dc_rows_next(row))
        json_object_set_new(
            heading, "totals",
            object_of(row, "i:pass i:fail i:xfail i:xpass i:skip i:inconclusive i:error"));
    for (row = dc_store_query(store, DC_QUERY_ENVIRONMENT, run_id); dc_rows_next(row);)
        json_object_set_new(environment, dc_row_text(row, "name"),
                            dc_json_text(dc_row_text(row, "value")));
    json_object_set_new(heading, "environment", environment);
    json_object_set_new(
        heading, "planted",
        list_of(store, DC_QUERY_PLANTED, run_id, "t:kernel t:cause b:caught b:skipped"));
    json_object_set_new(heading, "collectives", collectives_of(store, run_id));
    json_object_set_new(heading, "sweep", sweep_of(store, run_id));
    json_object_set_new(heading, "baseline", dc_json_baseline(store, run_id));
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
