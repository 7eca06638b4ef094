#include "adapters/history/baseline_file.h"

#include "adapters/files/replace.h"
#include "verifier/base/sorting.h"

#include <detcheck/base/text.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static dc_hash key_of(const char *environment, const char *id) {
    return dc_hash_text(dc_hash_text((dc_hash){0}, environment), id);
}

dc_entry *dc_baseline_find(const dc_baseline *baseline, const char *environment, const char *id) {
    int64_t number = dc_index_find(&baseline->index, key_of(environment, id));
    return number < 0 ? NULL : baseline->entries.at[number];
}

dc_status dc_baseline_add(dc_baseline *baseline, const dc_entry *entry, dc_error *error) {
    int64_t number = baseline->entries.count;
    DC_TRY(dc_items_add(&baseline->pool, &baseline->entries,
                        dc_pool_copy(&baseline->pool, entry, sizeof *entry), error));
    return dc_index_intern(&baseline->index, key_of(entry->environment, entry->id), number, &number,
                           error);
}

void dc_baseline_free(dc_baseline *baseline) {
    dc_index_free(&baseline->index);
    dc_pool_free(&baseline->pool);
}

const dc_mark *dc_mark_for(const dc_items *marks, const char *configuration) {
    for (int i = 0; i < marks->count; i++)
        if (strcmp(((dc_mark *)marks->at[i])->configuration, configuration) == 0)
            return marks->at[i];
    return NULL;
}

static bool agree(const dc_mark *a, const dc_mark *b) {
    return b && a->bits == b->bits && a->schedules == b->schedules;
}

bool dc_same_marks(const dc_items *a, const dc_items *b) {
    for (int i = 0; i < a->count; i++)
        if (!agree(a->at[i], dc_mark_for(b, ((dc_mark *)a->at[i])->configuration)))
            return false;
    return a->count == b->count;
}

const char *dc_baseline_field(dc_pool *pool, const char *raw) {
    char *field = raw ? dc_pool_new(pool, 4 * strlen(raw) + 2) : NULL;
    if (!field)
        return NULL;
    char *to = field;
    *to = '-';
    for (const char *at = raw; *at; at++) {
        /* Readers take runs of spaces as one, and none at the ends. */
        bool is_lost = *at == ' ' && (at == raw || at[1] == ' ' || !at[1]);
        if (*at >= ' ' && *at <= '~' && *at != '|' && *at != '\\' && !is_lost)
            *to++ = *at;
        else
            to += snprintf(to, 5, "\\x%02x", (unsigned char)*at);
    }
    return field;
}

static int by_workers(const void *a, const void *b) {
    return strverscmp((*(dc_mark *const *)a)->configuration, (*(dc_mark *const *)b)->configuration);
}

static void add_line(const dc_entry *entry, dc_text *text) {
    void **marks = entry->marks.at;
    dc_items_sort(&entry->marks, by_workers);
    dc_text_add(text, "%s | %s | %s | %s | ", entry->environment, entry->name, entry->id,
                entry->suite);
    for (int i = 0; i < entry->marks.count; i++) {
        const dc_mark *mark = marks[i];
        const dc_mark *next = i + 1 < entry->marks.count ? marks[i + 1] : NULL;
        dc_text_add(text, "%s%s", mark->configuration, agree(mark, next) ? "," : "=");
        if (agree(mark, next))
            continue;
        if (mark->bits)
            dc_text_add(text, "%016" PRIx64, mark->bits);
        else
            dc_text_add(text, "varies");
        if (mark->schedules)
            dc_text_add(text, "~%08" PRIx32, mark->schedules);
        dc_text_add(text, "%s", next ? " " : "");
    }
}

static dc_status write_lines(const void *user, FILE *stream, dc_error *error) {
    const dc_baseline *baseline = user;
    dc_pool pool = {0};
    dc_items lines = {0};
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < baseline->entries.count; i++) {
        const dc_entry *entry = baseline->entries.at[i];
        dc_text line = {0};
        if (!entry->marks.count)
            continue;
        add_line(entry, &line);
        status = dc_items_add(&pool, &lines,
                              line.failed ? NULL : dc_pool_copy(&pool, line.data, line.length + 1),
                              error);
        dc_text_free(&line);
    }
    dc_items_sort(&lines, dc_by_text);
    fprintf(stream, "%s %d\n", DC_BASELINE_TITLE, DC_BASELINE_VERSION);
    for (int i = 0; i < baseline->comments.count; i++)
        fprintf(stream, "%s\n", (char *)baseline->comments.at[i]);
    for (int i = 0; i < lines.count; i++)
        fprintf(stream, "%s\n", (char *)lines.at[i]);
    dc_pool_free(&pool);
    return status;
}

dc_status dc_baseline_write(const char *path, const dc_baseline *baseline, dc_error *error) {
    return dc_replace_file(path, write_lines, baseline, error);
}
