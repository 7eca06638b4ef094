#include "reports/sweep.h"

enum { FEW_SHARDS = 16 };

void dc_add_shard_state(const dc_rows *shard, dc_text *text) {
    if (dc_row_is(shard, "state", "missing"))
        dc_text_add(text, "is missing");
    else if (dc_row_is(shard, "state", "error"))
        dc_text_add(text, "ended in an error, on %s", dc_row_words(shard, "host"));
    else
        dc_text_add(text, "did not finish, on %s: %" PRId64 " of its %" PRId64 " cases are left",
                    dc_row_words(shard, "host"), dc_row_int(shard, "cases_left"),
                    dc_row_int(shard, "cases"));
    if (dc_row_text(shard, "elsewhere"))
        dc_text_add(text, "; run %" PRId64 " has one, but %s", dc_row_int(shard, "elsewhere"),
                    dc_row_is(shard, "differs", "id") ? "of another sweep"
                    : dc_row_is(shard, "differs", "plan")
                        ? "with other cases, options or kernels"
                        : "from another time (--sweep-id ties shards together)");
}

static void add_shards(const dc_page *page, int64_t gaps) {
    int64_t shown = 0;
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_SHARDS, page->run_id);
         dc_rows_next(row);) {
        if (dc_row_text(row, "note") && dc_row_int(row, "shards") > 1)
            dc_text_add_line(page->text, "note, shard %" PRId64 ": %s", dc_row_int(row, "shard"),
                             dc_row_words(row, "note"));
        else if (dc_row_text(row, "note"))
            dc_text_add_line(page->text, "note: %s", dc_row_words(row, "note"));
        if (dc_row_is(row, "state", "finished") || (shown++ >= FEW_SHARDS && !page->verbose))
            continue;
        dc_text words = {0};
        dc_add_shard_state(row, &words);
        dc_text_add_line(page->text, "shard %" PRId64 " of %" PRId64 " %s",
                         dc_row_int(row, "shard"), dc_row_int(row, "shards"), dc_text_get(&words));
        dc_text_free_part(&words, page->text);
    }
    if (gaps > FEW_SHARDS && !page->verbose)
        dc_text_add_line(page->text, "and %" PRId64 " more shards; --verbose shows all",
                         gaps - FEW_SHARDS);
}

static void add_budget(const dc_page *page, const dc_rows *sweep) {
    int64_t extra = dc_row_int(sweep, "extra_cases");
    int64_t unstored = extra - dc_row_int(sweep, "extra_stored");
    if (!extra && dc_row_text(sweep, "budget"))
        dc_text_add_line(page->text, "budget: it added no case to the first round");
    if (extra)
        dc_text_add_line(page->text,
                         "budget: %" PRId64 " more case%s with %" PRId64
                         " repetitions, on fresh inputs and schedules, after the first round",
                         extra, dc_plural(extra), dc_row_int(sweep, "extra_reps"));
    if (unstored > 0)
        dc_text_add_line(page->text, "  %" PRId64 " of them did not fail, and were only counted",
                         unstored);
}

void dc_page_sweep(const dc_page *page) {
    dc_rows *sweep = dc_store_query(page->store, DC_QUERY_SWEEP, page->run_id);
    if (!dc_rows_next(sweep))
        return;
    size_t before = page->text->length;
    add_budget(page, sweep);
    if (dc_row_int(sweep, "resumes"))
        dc_text_add_line(page->text, "resumed %" PRId64 " time%s", dc_row_int(sweep, "resumes"),
                         dc_plural(dc_row_int(sweep, "resumes")));
    add_shards(page, dc_row_int(sweep, "gaps"));
    if (dc_row_int(sweep, "gaps"))
        dc_text_add_line(page->text, "  `sweep --resume`, with the same options and store, runs "
                                     "what is left");
    dc_text_add(page->text, "%s", page->text->length > before ? "\n" : "");
}

void dc_sweep_tally(dc_store *store, int64_t run_id, char *line, size_t size) {
    dc_rows *sweep = dc_store_query(store, DC_QUERY_SWEEP, run_id);
    if (!dc_rows_next(sweep) || dc_row_int(sweep, "shards") == 1)
        return;
    if (!*line)
        dc_print(line, size, "no case ran");
    if (dc_row_text(sweep, "only_shard"))
        dc_append(line, size, ", ", "in shard %" PRId64 " of %" PRId64 " alone",
                  dc_row_int(sweep, "only_shard"), dc_row_int(sweep, "shards"));
    else if (dc_row_int(sweep, "gaps"))
        dc_append(line, size, ", ", "but %" PRId64 " of %" PRId64 " shards did not finish",
                  dc_row_int(sweep, "gaps"), dc_row_int(sweep, "shards"));
    else
        dc_append(line, size, ", ", "in %" PRId64 " shards", dc_row_int(sweep, "shards"));
}
