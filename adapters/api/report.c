/* The `report` command: a stored run as files. */
#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "reports/escape.h"
#include "reports/html/html.h"
#include "reports/reports.h"
#include "reports/sheets/sheets.h"

#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

typedef enum kind { HTML, MARKDOWN, CSV, JUNIT, KINDS } kind;

static const char *const options[KINDS] = {"--html", "--markdown", "--csv", "--junit"};

typedef struct job {
    const char *paths[KINDS];
    dc_run_ref run, other; /* `other` has a store only with --against */
    dc_changes found;
    const dc_changes *changes; /* NULL without an earlier run */
    kind kind;
} job;

static bool is_regular(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

/* Call this before any store is open: closing a file drops the process's locks on it. */
static bool is_database(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    FILE *file = is_regular(path) ? fopen(path, "rbe") : NULL;
    bool found = file && fread(start, sizeof start, 1, file) && !memcmp(start, magic, sizeof magic);
    if (file)
        fclose(file);
    return found;
}

/* SQLite would take such a file for its own. */
static bool is_journal(const char *path) {
    char store[PATH_MAX];
    dc_print(store, sizeof store, "%s", path);
    char *dash = strrchr(store, '-');
    if (!dash || !dc_in_list("journal,wal,shm", dash + 1))
        return false;
    *dash = '\0';
    return is_database(store);
}

/* Neither need exist yet. */
static bool is_one_place(const char *a, const char *b) {
    char copies[4][PATH_MAX];
    for (int i = 0; i < 4; i++)
        dc_print(copies[i], PATH_MAX, "%s", i % 2 ? b : a);
    return dc_same_file(a, b) ? is_regular(a)
                              : dc_same_file(dirname(copies[0]), dirname(copies[1])) &&
                                    strcmp(basename(copies[2]), basename(copies[3])) == 0;
}

/* All are checked before any is written. */
static dc_status check_paths(const job *j, dc_error *error) {
    bool any = false;
    for (kind k = 0; k < KINDS; k++) {
        const char *path = j->paths[k];
        if (!path)
            continue;
        any = true;
        if (!*path)
            return DC_BAD(error, "%s needs the name of a file", options[k]);
        if (is_database(path) || is_journal(path))
            return DC_BAD(error, "%s will not write over %s, which belongs to a store", options[k],
                          path);
        DC_TRY(dc_check_writable(path, error));
        for (kind before = 0; before < k; before++)
            if (j->paths[before] && is_one_place(j->paths[before], path))
                return DC_BAD(error, "%s and %s both name %s", options[before], options[k], path);
    }
    return any ? DC_OK
               : DC_BAD(error, "name a file to write, with --html, --markdown, --csv or --junit");
}

static dc_status find_changes(const dc_request *request, job *j, dc_error *error) {
    dc_run_ref before = {j->run.store};
    if (!j->paths[HTML] && !j->paths[MARKDOWN])
        return request->against ? DC_BAD(error, "--against needs --html or --markdown") : DC_OK;
    if (request->against) {
        DC_TRY(dc_at("--against",
                     dc_open_run(request->against, dc_store_path(j->run.store), &j->other, error),
                     error));
        before = j->other;
    } else {
        before.id = dc_earlier_run(j->run.store, j->run.id);
        DC_TRY(dc_store_end_reading(j->run.store, error));
    }
    j->changes = before.id ? &j->found : NULL;
    return before.id ? dc_find_changes(before, j->run, &j->found, error) : DC_OK;
}

static dc_status write_file(const void *user, FILE *stream, dc_error *error) {
    const job *j = user;
    dc_text text = {0};
    dc_status status = DC_OK;
    if (j->kind == HTML)
        status = dc_report_html(j->run, j->changes, stream, error);
    else if (j->kind == MARKDOWN)
        dc_report_markdown(j->run.store, j->run.id, j->changes, &text);
    else
        (j->kind == CSV ? dc_report_csv : dc_report_junit)(j->run.store, j->run.id, &text);
    dc_status read = dc_store_end_reading(j->run.store, error);
    if (read == DC_OK && status == DC_OK)
        return dc_emit(&text, stream, error);
    dc_text_free(&text);
    return read == DC_OK ? status : read;
}

static dc_status write_reports(const dc_request *request, const char *run, job *j, FILE *stream,
                               dc_error *error) {
    DC_TRY(check_paths(j, error));
    DC_TRY(dc_open_run(run, request->db, &j->run, error));
    DC_TRY(find_changes(request, j, error));
    for (j->kind = 0; j->kind < KINDS; j->kind++) {
        const char *path = j->paths[j->kind];
        dc_text line = {0};
        if (!path)
            continue;
        DC_TRY(dc_replace_file(path, write_file, j, error));
        /* A report that goes down a pipe must arrive without its name after it. */
        if (stream && is_regular(path)) {
            dc_text_add_line(&line, "%s", path);
            DC_TRY(dc_emit(&line, stream, error));
        }
    }
    return DC_OK;
}

dc_status dc_write_reports(const dc_request *request, const char *run, FILE *stream,
                           dc_error *error) {
    dc_caller caller = dc_enter();
    job j = {{request->html, request->markdown, request->csv, request->junit}};
    dc_status status = write_reports(request, run, &j, stream, error);
    dc_changes_free(&j.found);
    dc_store_close(j.other.store);
    dc_store_close(j.run.store);
    return dc_leave(&caller, status);
}
