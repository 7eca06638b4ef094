#include "reports/history/prune.h"

#include "reports/escape.h"
#include "reports/json_text.h"
#include "reports/table.h"

#include <inttypes.h>

static json_t *list_of(const dc_items *runs) {
    json_t *list = json_array();
    for (int i = 0; i < runs->count; i++) {
        const dc_old_run *run = runs->at[i];
        dc_json_append(&list,
                       json_pack("{sI so so so sI}", "run_id", (json_int_t)run->id, "suite",
                                 dc_json_text(run->suite), "started", dc_json_text(run->started),
                                 "verdict", dc_json_text(run->verdict), "cases",
                                 (json_int_t)run->cases));
    }
    return list;
}

static void add_table(const dc_items *runs, dc_text *report) {
    dc_table table = {.columns = "rllrl"};
    dc_table_heading(&table, "run,started,suite,cases,verdict");
    for (int i = 0; i < runs->count; i++) {
        const dc_old_run *run = runs->at[i];
        dc_table_add(&table, DC_PLAIN, "%" PRId64, run->id);
        dc_table_add(&table, DC_PLAIN, "%s", run->started);
        dc_table_add(&table, DC_PLAIN, "%s", run->suite ? run->suite : "");
        dc_table_add(&table, DC_PLAIN, "%" PRId64, run->cases);
        dc_table_add(&table, DC_PLAIN, "%s", run->verdict ? run->verdict : "interrupted");
    }
    dc_table_end(&table, report);
    dc_text_add(report, "\n");
}

void dc_report_pruning(const dc_pruning *pruning, const char *path, bool dry_run, dc_format format,
                       dc_text *report) {
    const dc_pruning *p = pruning;
    if (format == DC_FORMAT_JSON) {
        json_t *document = json_pack(
            "{si so sb so so sI sI sI so}", "schema", 1, "store", dc_json_text(path), "dry_run",
            dry_run, "removed", list_of(&p->removed), "spared", list_of(&p->spared), "kept",
            (json_int_t)p->kept, "bytes_before", (json_int_t)p->bytes_before, "bytes_after",
            (json_int_t)p->bytes_after, "unshrunk", dc_json_filled(p->unshrunk));
        dc_text_add_json(report, document, JSON_INDENT(1));
        dc_text_add(report, "\n");
        return;
    }
    if (p->removed.count)
        add_table(&p->removed, report);
    for (int i = 0; i < p->spared.count; i++)
        dc_text_add_line(report, "run %" PRId64 " stays, since it is being written",
                         ((dc_old_run *)p->spared.at[i])->id);
    if (*p->unshrunk)
        dc_text_add_line(report, "the file did not shrink (%s), but new runs will use the space",
                         p->unshrunk);
    char sizes[80] = "";
    if (p->bytes_after != p->bytes_before)
        dc_print(sizes, sizeof sizes, " (%.1f MiB → %.1f MiB)", (double)p->bytes_before / 0x1p20,
                 (double)p->bytes_after / 0x1p20);
    dc_text_add_line(report, "%s %d run%s from %s, and %s %" PRId64 "%s",
                     dry_run ? "would remove" : "removed", p->removed.count,
                     dc_plural(p->removed.count), path, dry_run ? "keep" : "kept", p->kept, sizes);
}
