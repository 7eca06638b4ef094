#include "verifier/plots/save.h"

#include "verifier/store/database.h"

#include <inttypes.h>
#include <math.h>

/* JSON has no word for infinity, but reads this as one. */
static dc_short_text number(double value) {
    dc_short_text result = {"9e999"};
    if (value < INFINITY)
        dc_print(result.text, sizeof result.text, "%.4g", value);
    return result;
}

static void save(dc_store *store, int64_t result_id, const char *name, dc_text *json) {
    if (dc_db_ok(store, json->failed ? SQLITE_NOMEM : SQLITE_OK) && json->length)
        dc_db_run(store, "INSERT INTO plots VALUES (?, ?, ?)", "itt", result_id, name, json->data);
    dc_text_free(json);
}

static void save_curve(dc_store *store, int64_t result_id, const char *name,
                       const dc_curve_point *curve) {
    dc_text json = {0};
    for (const dc_curve_point *p = curve; p < curve + DC_CURVE_BINS; p++) {
        if (p->x == 0)
            continue;
        dc_short_text x = number(p->x);
        if (p->x < 1e15 && p->x == floor(p->x))
            dc_print(x.text, sizeof x.text, "%.0f", p->x);
        dc_text_add(&json, "%c[%s,%s,%s,%" PRId64 ",%d]", json.length ? ',' : '[', x.text,
                    number(p->error).text, number(p->bound).text, p->element, p->error > p->bound);
    }
    if (json.length)
        dc_text_add(&json, "]");
    save(store, result_id, name, &json);
}

static void save_drift(dc_store *store, int64_t result_id, const dc_drift *drift) {
    dc_text json = {0};
    for (const dc_drift_point *p = drift->points; p < drift->points + drift->count; p++)
        dc_text_add(&json, "%c[%" PRId64 ",%s,%s,%" PRId64 "]", json.length ? ',' : '[', p->step,
                    number(p->max).text, number(p->rms).text, p->cells);
    if (json.length)
        dc_text_add(&json, "]");
    save(store, result_id, "steps", &json);
}

static void add_list(dc_text *json, const char *before, const int64_t *numbers, int count) {
    dc_text_add(json, "%s[", before);
    for (int i = 0; i < count; i++)
        dc_text_add(json, "%s%" PRId64, i ? "," : "", numbers[i]);
    dc_text_add(json, "]");
}

static void save_map(dc_store *store, int64_t result_id, const char *name,
                     const dc_error_map *map) {
    int first = DC_AXES - map->rank;
    dc_text json = {0};
    add_list(&json, "{\"shape\":", map->shape + first, map->rank);
    add_list(&json, ",\"span\":", map->span + first, map->rank);
    for (int axis = first; axis < DC_AXES; axis++) {
        int count = map->seams.count[axis];
        dc_text_add(&json, "%s", axis == first ? ",\"seams\":[" : ",");
        if (count > DC_SEAMS_KEPT)
            dc_text_add(&json, "null");
        else
            add_list(&json, "", map->seams.before[axis], count);
    }
    dc_text_add(&json, "],\"probe\":%d,\"top\":%d,\"step\":%d,\"tiles\":\"%s\"}", map->of_probe,
                map->top, map->step, map->tiles);
    save(store, result_id, name, &json);
}

void dc_save_plots(dc_store *store, int64_t result_id, const dc_result *result) {
    save_curve(store, result_id, "length", result->curves.by_length);
    save_curve(store, result_id, "condition", result->curves.by_condition);
    save_drift(store, result_id, &result->drift);
    for (int kind = 0; kind < DC_CONTRASTS; kind++)
        if (result->contrasts[kind].output && result->contrasts[kind].map.rank)
            save_map(store, result_id, dc_contrast_names[kind], &result->contrasts[kind].map);
}
