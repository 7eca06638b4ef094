#include "verifier/history/timings.h"

#include "verifier/store/database.h"

#include <math.h>

static const char *unit_of(const dc_timed *point) {
    return dc_is_counted(point)              ? "instructions"
           : point->c->station->terms.metric ? "metric"
                                             : "seconds";
}

static void add_point(dc_run_ref run, const dc_timed *p) {
    const dc_case *c = p->c;
    const dc_source *source = c->source;
    const dc_settings *const settings[] = {&source->recipe.params, c->options,
                                           &c->station->coordinates};
    dc_text texts[DC_COUNT(settings)] = {{0}};
    bool is_checked = c->kernel->form != DC_FORM_PROGRAM;
    bool is_timed = p->verdict == DC_PASS && p->samples.count;
    bool is_waiting = p->verdict == DC_PASS && !is_timed;
    dc_estimate e = is_timed ? p->estimate : (dc_estimate){NAN, NAN, NAN, 0};
    dc_counts n = is_timed && dc_is_counted(p) ? p->counts : (dc_counts){-1, -1, -1, -1, -1};
    for (int i = 0; i < DC_COUNT(settings); i++) {
        dc_settings_write(settings[i], &texts[i]);
        dc_db_ok(run.store, texts[i].failed ? SQLITE_NOMEM : SQLITE_OK);
    }
    dc_db_run(run.store,
              "INSERT INTO timed_points VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), "
              "?, ?, ?, ?,"
              " ?, ?, ?, nullif(?, -1), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
              " nullif(?, -1), nullif(?, -1), nullif(?, -1), nullif(?, -1))",
              "iittttt"
              "ttttti"
              "ttii"
              "ttii"
              "ittt"
              "irrrr"
              "rrrtr"
              "iiii",
              run.id, (int64_t)p->number, c->id, c->kernel->name,
              is_checked ? source->op->name : NULL, dc_dtype_names[source->recipe.dtype],
              dc_takes_reduction(source->op) ? dc_reduce_names[source->recipe.reduce] : NULL,
              /* its input and place */
              source->label, *c->station->family ? c->station->family : source->label,
              dc_text_get(&texts[0]), dc_text_get(&texts[1]), dc_text_get(&texts[2]),
              (int64_t)p->workers, c->site.device, c->site.model_count ? c->site.models[0] : NULL,
              (int64_t)p->is_rival, (int64_t)(c->station->terms.weak != NULL),
              dc_verdict_names[is_waiting ? DC_SKIP : p->verdict],
              is_waiting ? "its turn had not come" : p->reason,
              (int64_t)(is_checked && !source->op->opaque),
              is_checked && p->samples.count > 1 ? (int64_t)p->varies : -1, (int64_t)p->curve,
              p->axis, p->axis ? dc_coordinate(p, p->axis).text : NULL, unit_of(p),
              /* the measures */
              e.count, e.median, e.low, e.high, p->elements, p->speedup, p->efficiency, p->cost,
              p->fastest ? p->fastest->c->kernel->name : NULL, p->surface, n.atomics, n.retries,
              n.addresses, n.hottest);
    for (int i = 0; i < DC_COUNT(settings); i++)
        dc_text_free(&texts[i]);
    for (int64_t i = 0; i < e.count; i++)
        dc_db_run(run.store, "INSERT INTO timed_calls VALUES (?, ?, ?, ?)", "iiir", run.id,
                  (int64_t)p->number, i, p->samples.values[i]);
}

dc_status dc_store_timing(dc_run_ref run, const dc_timing *timing, dc_error *error) {
    dc_db_begin(run.store);
    dc_db_run(run.store, "DELETE FROM timed_points WHERE run_id = ?", "i", run.id);
    dc_db_run(run.store, "DELETE FROM timed_calls WHERE run_id = ?", "i", run.id);
    for (int i = 0; i < timing->points.count; i++)
        add_point(run, timing->points.at[i]);
    for (int i = 0; i < timing->findings.count; i++) {
        const dc_timing_finding *f = timing->findings.at[i];
        dc_db_run(run.store,
                  "INSERT INTO timed_gates VALUES (?, ?, ?, ?, ?, nullif(?, -1), ?, ?, nullif(?, "
                  "0), nullif(?, 9e999), ?, ?)",
                  "iittiitrrrrt", run.id, (int64_t)i, dc_gate_names[f->gate],
                  dc_verdict_names[f->verdict], (int64_t)f->point->number,
                  (int64_t)(f->base ? f->base->number : -1), f->axis, f->value.ratio, f->value.low,
                  f->value.high, f->threshold, f->detail);
    }
    return dc_db_end(run.store, error);
}

static dc_status read_point(dc_run_ref run, const char *cpu, dc_pool *pool, dc_timed *point,
                            dc_error *error) {
    const dc_site *site = &point->c->site;
    dc_rows *row =
        dc_db_ask(run.store,
                  "SELECT value, (SELECT value FROM environment AS e WHERE e.run_id = c.run_id AND "
                  "name = 'cpu') AS cpu"
                  " FROM timed_calls AS c WHERE (run_id, point) = (SELECT run_id, point FROM "
                  "timed_points JOIN runs USING (run_id)"
                  "  WHERE iif(?1, run_id = ?1, finished NOT NULL) AND case_id = ?2 AND workers IS "
                  "nullif(?3, 0) AND "
                  "device = ?4 AND model IS ?5"
                  "  AND unit = ?6 AND samples AND NOT rival ORDER BY recency DESC LIMIT 1)",
                  "itittt", run.id, point->c->id, (int64_t)point->workers, site->device,
                  site->model_count ? site->models[0] : NULL, unit_of(point));
    while (dc_rows_next(row)) {
        const char *then = dc_row_text(row, "cpu");
        DC_TRY(dc_samples_add(&point->earlier, dc_row_real(row, "value"), error));
        if (!point->no_earlier && !site->model_count && then && strcmp(then, cpu) != 0 &&
            !(point->no_earlier =
                  dc_pool_print(pool, "the baseline was timed on another CPU, %s", then)))
            return DC_NO_MEMORY(error);
    }
    point->no_earlier =
        point->earlier.count ? point->no_earlier : "the baseline has no time for it";
    return dc_store_end_reading(run.store, error);
}

dc_status dc_read_earlier(dc_run_ref run, const char *cpu, dc_timing *timing, dc_error *error) {
    bool has_any = dc_db_number(
        run.store, "SELECT count(*) FROM timed_points WHERE ?1 IN (0, run_id)", run.id);
    DC_TRY(dc_store_end_reading(run.store, error));
    if (!has_any)
        return DC_BAD(error, "%s%s has no times; `detcheck time` stores them",
                      run.id ? "that run of " : "", run.store->path);
    for (int i = 0; i < timing->points.count; i++)
        DC_TRY(read_point(run, cpu, &timing->pool, timing->points.at[i], error));
    return DC_OK;
}
