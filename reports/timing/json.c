#include "reports/timing/timing.h"

static json_t *name_of(const dc_rows *row, const char *axis) {
    dc_text name = {0};
    dc_add_point_name(row, axis, false, &name);
    json_t *text = name.failed ? NULL : dc_json_text(dc_text_get(&name));
    dc_text_free(&name);
    return text;
}

json_t *dc_timing_json(dc_store *store, int64_t run_id) {
    if (!dc_is_timed_run(store, run_id))
        return json_null();
    json_t *points = json_array();
    json_t *findings = json_array();
    dc_rows *row;
    for (row = dc_store_query(store, DC_QUERY_TIMINGS, run_id); dc_rows_next(row);) {
        json_t *point = dc_json_of_row(
            row,
            "i:point t:case_id t:kernel t:op t:dtype t:reduce t:input t:family t:params t:options "
            "t:coordinates i:workers t:device t:model b:rival b:weak t:verdict t:reason b:checked "
            "i:curve t:axis t:x t:unit i:samples r:median r:low r:high r:elements r:speedup "
            "r:efficiency r:cost t:fastest r:surface_to_volume i:atomics i:retries i:addresses "
            "i:hottest");
        dc_json_set(&point, "varies",
                    dc_row_text(row, "varies") ? json_boolean(dc_row_int(row, "varies"))
                                               : json_null());
        dc_json_set(&point, "series", name_of(row, dc_row_text(row, "axis")));
        dc_json_set(
            &point, "values",
            json_loads(dc_row_text(row, "list") ? dc_row_text(row, "list") : "[]", 0, NULL));
        dc_json_append(&points, point);
    }
    for (row = dc_store_query(store, DC_QUERY_TIMING_FINDINGS, run_id); dc_rows_next(row);) {
        json_t *finding = dc_json_of_row(
            row,
            "t:kind t:verdict i:point i:base t:axis r:value r:low r:high r:threshold t:detail");
        dc_json_set(&finding, "series", name_of(row, dc_row_text(row, "axis")));
        dc_json_append(&findings, finding);
    }
    return json_pack("{soso}", "points", points, "findings", findings);
}
