#include "verifier/history/outline.h"
#include "verifier/plots/save.h"
#include "verifier/store/database.h"

#include <inttypes.h>
#include <math.h>

enum { COMPRESSION_LEVEL = 1 };

void dc_store_make_last(dc_store *store, int64_t run_id) {
    dc_db_run(store,
              "UPDATE runs SET recency = (SELECT max(recency) + 1 FROM runs)"
              " WHERE run_id = ? AND (recency = 0 OR run_id <> (" DC_SQL_LAST_RUN "))",
              "i", run_id);
}

static void add_file(dc_store *store, int64_t run_id, const char *role, dc_fact file) {
    if (file.name)
        dc_db_run(store, "INSERT INTO run_files VALUES (?, ?, ?, ?, NULL)", "ittt", run_id, role,
                  file.name, file.value);
}

dc_status dc_store_begin_run(dc_store *store, const dc_run_heading *heading, int64_t *run_id,
                             dc_error *error) {
    char seed[24];
    dc_print(seed, sizeof seed, "0x%" PRIx64, heading->seed);
    dc_db_begin(store);
    dc_db_run(store,
              "INSERT INTO runs (uuid, command, suite, seed, strict, started)"
              " VALUES (lower(hex(randomblob(16))), ?, ?, ?, ?, " DC_SQL_NOW ")",
              "ttti", heading->command, heading->suite, seed, (int64_t)heading->strict);
    *run_id = sqlite3_last_insert_rowid(store->db);
    dc_db_claim(store, *run_id);
    dc_store_make_last(store, *run_id);
    for (int i = 0; i < heading->environment.count; i++) {
        const dc_fact *fact = heading->environment.at[i];
        dc_db_run(store, "INSERT INTO environment VALUES (?, ?, ?)", "itt", *run_id, fact->name,
                  fact->value);
    }
    add_file(store, *run_id, "directory", (dc_fact){heading->directory});
    add_file(store, *run_id, "store", (dc_fact){heading->store});
    for (int i = 0; i < heading->files.count; i++)
        add_file(store, *run_id, "read", *(dc_fact *)heading->files.at[i]);
    return dc_db_end(store, error);
}

dc_status dc_store_end_run(dc_store *store, int64_t run_id, const dc_items *planted,
                           dc_verdict verdict, dc_status exit_status, dc_error *error) {
    dc_db_begin(store);
    for (int i = 0; i < planted->count; i++) {
        const dc_planted *fault = planted->at[i];
        dc_db_run(store, "INSERT INTO planted_faults VALUES (?, ?, ?, ?, ?, NULL)", "ittii", run_id,
                  fault->kernel->name, dc_cause_names[fault->cause], (int64_t)fault->caught,
                  (int64_t)!fault->tried);
    }
    dc_db_run(store,
              "UPDATE runs SET finished = " DC_SQL_NOW
              ", verdict = ?, exit_status = ? WHERE run_id = ?",
              "tii", dc_verdict_names[verdict], (int64_t)exit_status, run_id);
    dc_store_make_last(store, run_id);
    dc_db_release(store);
    return dc_db_end(store, error);
}

static const char *const form_names[] = {[DC_FORM_PLUGIN] = "plugin",
                                         [DC_FORM_COMMAND] = "command",
                                         [DC_FORM_FUNCTION] = "function",
                                         [DC_FORM_RECORDED] = "recorded",
                                         [DC_FORM_PROGRAM] = "program"};

/* Empty, which is stored as NULL, where there is no oracle. */
static dc_short_text exact_text(const dc_witness *w, dc_short_text (*write)(dc_dtype, uint64_t)) {
    return w->unjudged ? (dc_short_text){""} : write(w->dtype, w->exact_bits);
}

static void add_witness(dc_store *store, int64_t result_id, const char *shows,
                        const dc_witness *w) {
    if (w->output)
        dc_db_run(store, "INSERT INTO witnesses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "ittittttrrr", result_id, shows, w->output, w->index,
                  dc_bits_text(w->dtype, w->bits).text, exact_text(w, dc_bits_text).text,
                  dc_value_text(w->dtype, w->bits).text, exact_text(w, dc_value_text).text, w->ulp,
                  w->share, w->condition);
}

static void add_example(dc_store *store, int64_t result_id, const char *shows, dc_dtype dtype,
                        const dc_example *e) {
    for (int i = 0; i < e->count; i++)
        dc_db_run(
            store, "INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "itiiiittttt",
            result_id, shows, e->rows[i].pe, e->pes, e->n, e->column,
            dc_bits_text(dtype, e->rows[i].input).text, dc_bits_text(dtype, e->rows[i].output).text,
            dc_bits_text(dtype, e->exact_bits).text, dc_value_text(dtype, e->rows[i].input).text,
            dc_value_text(dtype, e->rows[i].output).text);
}

static void add_contrast(dc_store *store, int64_t result_id, const char *shows,
                         const dc_contrast *c) {
    const dc_region *r = &c->region;
    const dc_field_norms *n = &c->norms;
    if (c->output)
        dc_db_run(store,
                  "INSERT INTO contrasts VALUES (?, ?, ?, ?, nullif(?, -1), nullif(?, 0), ?, ?, ?,"
                  " nullif(?, -1), nullif(?, -1), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "ittiiitttiitrrrrrrrrr", result_id, shows, c->output, c->step,
                  r->cells ? c->after : -1, r->cells, r->first.text, r->extent.text,
                  r->partition.text, *r->partition.text ? r->on_seams : -1,
                  *r->partition.text ? r->farthest : -1, r->cells ? dc_region_text(r).text : NULL,
                  n->difference.l1, n->difference.l2, n->difference.max, n->field.l1, n->field.l2,
                  n->field.max, n->reference.l1, n->reference.l2, n->reference.max);
}

static void add_divergence(dc_store *store, int64_t result_id, const dc_divergence *d) {
    if (*d->output)
        dc_db_run(store,
                  "INSERT INTO divergences VALUES (?, ?, ?, nullif(?, 0), nullif(?, 0),"
                  " nullif(?, -1), nullif(?, -1), ?, ?, nullif(?, 0), ?, ?, ?, nullif(?, 0), ?)",
                  "ittiiiittirtiit", result_id, d->output, d->place, d->line, d->column, d->element,
                  d->byte, d->first, d->second, d->differing, d->dtype ? d->ulp_spread : NAN,
                  dc_dtype_names[d->dtype], (int64_t)(d->dtype && d->assumed), d->launch,
                  d->kernel);
}

static void add_output(dc_store *store, const char *hash, const dc_array *array) {
    size_t capacity = ZSTD_compressBound(dc_array_bytes(array));
    void *packed = malloc(capacity);
    size_t bytes = packed ? ZSTD_compressCCtx(store->compressor, packed, capacity, array->data,
                                              dc_array_bytes(array), COMPRESSION_LEVEL)
                          : 0;
    if (dc_db_ok(store, packed && !ZSTD_isError(bytes) ? SQLITE_OK : SQLITE_NOMEM))
        dc_db_run(store, "INSERT OR IGNORE INTO outputs VALUES (?, ?, ?, ?, ?)", "ttttb", hash,
                  array->name, dc_dtype_names[array->dtype], dc_array_shape_text(array).text,
                  packed, bytes);
    free(packed);
}

static void add_pattern(dc_store *store, int64_t result_id, const dc_pattern *pattern, bool ran) {
    dc_short_text output_hash = {""};
    if (pattern->outputs)
        output_hash = dc_hash_hex(dc_hash_arrays((dc_hash){0}, pattern->outputs, false));
    for (int i = 0; pattern->outputs && i < pattern->outputs->count; i++)
        add_output(store, output_hash.text, &pattern->outputs->items[i]);

    char histogram[DC_ULP_BINS * 21] = "";
    int bins = DC_ULP_BINS;
    while (bins > 1 && !pattern->histogram[bins - 1])
        bins--;
    for (int bin = 0; bin < bins; bin++)
        dc_append(histogram, sizeof histogram, ",", "%" PRId64, pattern->histogram[bin]);
    const dc_repetition *first = &pattern->first;
    const dc_witness *apart = &pattern->apart;
    dc_db_run(store,
              "INSERT INTO patterns VALUES (NULL, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?,"
              " '[' || ? || ']', ?, ?, nullif(?, 0), ?, nullif(?, -1), ?, ?, ?, nullif(?, 0))",
              "itittiirttt"
              "ititttr",
              result_id, dc_hash_hex(pattern->hash).text, pattern->count,
              ran ? dc_bits_text(DC_U64, first->seed).text : NULL,
              !ran ? "recorded" : dc_schedule_names[first->seeded ? DC_SEEDED : DC_FREE],
              (int64_t)(ran ? first->workers : 0), first->index, pattern->max_ulp, histogram,
              output_hash.text, first->model, pattern->differing, apart->output,
              apart->output ? apart->index : -1, dc_dtype_names[apart->dtype],
              apart->output ? dc_bits_text(apart->dtype, apart->bits).text : NULL,
              apart->output ? dc_bits_text(apart->dtype, pattern->first_bits).text : NULL,
              pattern->ulps_apart);
    int64_t pattern_id = sqlite3_last_insert_rowid(store->db);
    for (int i = 0; i < pattern->kept; i++) {
        const dc_witness *w = &pattern->elements[i];
        dc_db_run(store, "INSERT INTO elements VALUES (?, ?, ?, ?, ?, ?)", "itittr", pattern_id,
                  w->output, w->index, dc_bits_text(w->dtype, w->bits).text,
                  exact_text(w, dc_bits_text).text, w->ulp);
    }
}

static int64_t add_result(dc_store *store, int64_t run_id, const dc_case *c, const char *platform,
                          const dc_result *result, const char *rerun) {
    const dc_source *source = c->source;
    const dc_kernel_info *kernel = c->kernel;
    const dc_job *job = &c->site.job;
    dc_text params = {0};
    dc_text options = {0};
    dc_text command = {0};
    for (const char *const *word = kernel->command; word && *word; word++)
        dc_text_add_word(&command, *word);
    dc_settings_write(&source->recipe.params, &params);
    dc_settings_write(c->options, &options);
    dc_db_ok(store, params.failed || options.failed || command.failed ? SQLITE_NOMEM : SQLITE_OK);
    dc_db_run(store,
              "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
              " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
              " nullif(?, 0), ?, nullif(?, 0), ?, ?, ?, ?, ?, NULL)",
              "itt"
              "tttttttttt"
              "ttr"
              "tttttt"
              "iirrriiittt"
              "iri"
              "ttt"
              "ii",
              run_id, c->id, platform,
              /* the case */
              kernel->name, source->op->name, dc_dtype_names[source->recipe.dtype],
              dc_takes_reduction(source->op) ? dc_reduce_names[source->recipe.reduce] : NULL,
              source->label, dc_text_get(&params), dc_text_get(&options),
              dc_hash_hex(source->hash).text, job->program ? job->program : kernel->plugin,
              kernel->plugin
                  ? dc_hash_hex(job->program ? job->program_hash : kernel->plugin_hash).text
                  : NULL,
              /* its contract */
              dc_dtype_names[c->contract.accumulator], dc_nan_policy_names[c->contract.nan],
              isinf(c->contract.max_ulp) ? NAN : c->contract.max_ulp,
              /* the verdict */
              dc_verdict_names[result->verdict], result->reason, result->link,
              dc_cause_names[result->diagnosis.cause], result->diagnosis.evidence, result->notes,
              /* the measures */
              dc_result_reps(result), dc_result_patterns(result), result->max_ulp,
              result->max_share, result->strength, (int64_t)result->order_matters,
              result->exact_zeros, result->missed_zeros, result->nan_behaviour, rerun,
              result->launch.nodes ? result->launch.version : kernel->version,
              /* of a collective */
              (int64_t)source->pes, result->pe_spread, (int64_t)result->launch.nodes,
              /* the kernel's form */
              form_names[kernel->form], command.length ? command.data + 1 : NULL, kernel->directory,
              /* its place in a sweep */
              (int64_t)c->round, (int64_t)c->ordinal);
    dc_text_free(&command);
    dc_text_free(&params);
    dc_text_free(&options);
    return sqlite3_last_insert_rowid(store->db);
}

dc_status dc_store_add_case(dc_store *store, int64_t run_id, const dc_case *c, const char *label,
                            const dc_result *result, const char *rerun, dc_error *error) {
    bool ran = c->kernel->form != DC_FORM_RECORDED;
    dc_short_text models = dc_site_models(&c->site);
    dc_short_text platform_id =
        dc_hash_hex(dc_hash_text(dc_site_hash(&c->site), label ? label : ""));
    platform_id.text[16] = '\0';
    dc_db_begin(store);
    dc_db_run(store, "INSERT OR IGNORE INTO platforms VALUES (?, ?, ?, ?, ?, ?)", "tttttt",
              platform_id.text, c->site.device, label, models.text, c->site.job.library,
              c->site.job.launcher);
    int64_t id = add_result(store, run_id, c, platform_id.text, result, rerun);
    add_witness(store, id, "worst", &result->worst);
    for (dc_check check = 0; check < (dc_check)DC_CHECKS; check++) {
        const dc_finding *finding = &result->findings[check];
        dc_db_run(store, "INSERT INTO checks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iititttt", id,
                  (int64_t)check, dc_check_names[check], (int64_t)dc_requires(&c->contract, check),
                  dc_verdict_names[finding->verdict], dc_cause_names[finding->diagnosis.cause],
                  finding->detail, finding->seen_in);
        add_witness(store, id, dc_check_names[check], &finding->witness);
    }
    for (int kind = 0; kind < DC_EXAMPLE_KINDS; kind++)
        add_example(store, id, dc_example_names[kind], c->source->recipe.dtype,
                    &result->examples[kind]);
    for (int kind = 0; kind < DC_CONTRASTS; kind++)
        add_contrast(store, id, dc_contrast_names[kind], &result->contrasts[kind]);
    add_divergence(store, id, &result->divergence);
    dc_save_plots(store, id, result);
    for (int i = 0; i < result->configuration_count; i++) {
        const dc_configuration *configuration = &result->configurations[i];
        dc_db_run(store, "INSERT INTO configurations VALUES (?, nullif(?, 0), ?, ?, ?, ?)",
                  "iiiiit", id, (int64_t)(ran ? configuration->workers : 0),
                  configuration->seeded_reps, configuration->free_reps, configuration->patterns,
                  configuration->model);
        dc_store_add_fingerprint(store, id, i, ran, configuration, &configuration->fingerprint);
    }
    for (int64_t i = 0; i < result->pattern_count; i++)
        add_pattern(store, id, &result->patterns[i], ran);
    return dc_db_end(store, error);
}
