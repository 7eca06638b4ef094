#include "adapters/history/baseline.h"

#include "adapters/files/replace.h"
#include "adapters/history/baseline_names.h"
#include "adapters/history/marks.h"
#include "verifier/history/likeness.h"
#include "verifier/sweep/shard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct gate {
    const dc_request *request;
    dc_baseline file;
    dc_pool *pool; /* the file's */
    dc_outline run;
    const char **environments; /* of the run's platforms */
    const char *suite;         /* as a field, or "-" unless the run has that suite's own cases */
    dc_shard shard;
    bool rewrite;
    dc_items findings;
    dc_baseline_summary summary;
} gate;

dc_status dc_baseline_check(const dc_request *request, const dc_plan *plan, dc_error *error) {
    const char *path = request->baseline;
    if (!path)
        return request->update_baseline
                   ? DC_BAD(error, "--update-baseline needs the file: add --baseline FILE")
                   : DC_OK;
    if (request->junit && (strcmp(path, request->junit) == 0 || dc_same_file(path, request->junit)))
        return DC_BAD(error, "will not write --junit over the baseline %s", path);
    if (request->update_baseline)
        DC_TRY(dc_check_destination(request, plan, path, error));
    dc_baseline baseline;
    dc_status status = dc_baseline_read(path, request->update_baseline, &baseline, error);
    dc_baseline_free(&baseline);
    return status;
}

static dc_status name_things(gate *g, dc_error *error) {
    const dc_items *platforms = &g->run.platforms;
    g->environments = dc_pool_new(g->pool, sizeof(char *) * (size_t)platforms->count);
    bool made = g->environments;
    for (int i = 0; made && i < platforms->count; i++) {
        g->environments[i] = dc_baseline_environment(g->pool, &g->run, platforms->at[i]);
        made = g->environments[i];
    }
    g->suite = dc_baseline_suite(g->pool, g->request, &g->run);
    g->shard.count = 1;
    if (g->request->shard)
        DC_TRY(dc_read_shard(g->request->shard, &g->shard, error));
    return made && g->suite ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status find(gate *g, const dc_outline_case *c, dc_baseline_outcome outcome,
                      const char *detail, dc_error *error) {
    dc_baseline_finding finding = {c->result_id, outcome, dc_pool_print(g->pool, "%s", detail)};
    g->summary.counts[outcome]++;
    return dc_items_add(g->pool, &g->findings,
                        finding.detail ? dc_pool_copy(g->pool, &finding, sizeof finding) : NULL,
                        error);
}

static dc_status hold_case(gate *g, const dc_outline_case *c, const dc_entry *entry,
                           dc_error *error) {
    char detail[200];
    if (!dc_has_bits(c))
        return entry ? find(g, c, DC_BASELINE_MISSING, "the file has its bits, but it gave none",
                            error)
                     : find(g, c, DC_BASELINE_UNCOMPARED, "it gave no bits", error);
    if (!entry)
        return find(g, c, DC_BASELINE_MISSING, "the file has no line with its id and environment",
                    error);
    return find(g, c, dc_hold_to_marks(c, &entry->marks, detail, sizeof detail), detail, error);
}

static bool has_bits(const dc_items *marks) {
    for (int i = 0; i < marks->count; i++)
        if (((dc_mark *)marks->at[i])->bits)
            return true;
    return false;
}

/* A narrowed run keeps the worker counts that it did not try, unless the others changed. */
static dc_status keep_other_marks(gate *g, const dc_outline_case *c, const dc_entry *entry,
                                  dc_items *marks, dc_error *error) {
    char detail[200];
    if (strcmp(g->suite, entry->suite) == 0 && strcmp(g->suite, "-") != 0)
        return DC_OK;
    if (dc_hold_to_marks(c, &entry->marks, detail, sizeof detail) == DC_BASELINE_MISMATCH)
        return DC_OK;
    for (int i = 0; i < entry->marks.count; i++)
        if (!dc_mark_for(marks, ((dc_mark *)entry->marks.at[i])->configuration))
            DC_TRY(dc_items_add(g->pool, marks, entry->marks.at[i], error));
    return DC_OK;
}

static dc_status record_case(gate *g, const dc_outline_case *c, const char *environment,
                             dc_entry *entry, dc_error *error) {
    if (c->verdict == DC_FAIL || c->verdict == DC_ERROR)
        return find(g, c, DC_BASELINE_REFUSED,
                    c->verdict == DC_FAIL ? "it failed" : "it ended in an error", error);
    dc_entry fresh = {environment, .id = c->id, .suite = g->suite, .seen = true};
    if (dc_has_bits(c))
        DC_TRY(dc_marks_of(g->pool, c, &fresh.marks, error));
    if (entry && fresh.marks.count)
        DC_TRY(keep_other_marks(g, c, entry, &fresh.marks, error));
    bool differs = entry ? !dc_same_marks(&entry->marks, &fresh.marks) : fresh.marks.count > 0;
    bool adopted = entry && strcmp(entry->suite, "-") == 0 && strcmp(g->suite, "-") != 0;
    g->rewrite |= differs || adopted;
    if (entry) {
        entry->marks = fresh.marks;
        entry->suite = adopted ? g->suite : entry->suite;
    } else if (differs) {
        fresh.name = dc_baseline_field(
            g->pool, dc_pool_print(g->pool, "%s%s%s", c->kernel, *c->name ? " " : "", c->name));
        DC_TRY(fresh.name ? dc_baseline_add(&g->file, &fresh, error) : DC_NO_MEMORY(error));
    }
    const char *lack = !fresh.marks.count        ? "it gave no bits"
                       : !has_bits(&fresh.marks) ? DC_VARIES_DETAIL
                                                 : "";
    return find(g, c,
                entry && differs ? DC_BASELINE_CHANGED
                : *lack          ? DC_BASELINE_UNCOMPARED
                : differs        ? DC_BASELINE_ADDED
                                 : DC_BASELINE_MATCH,
                lack, error);
}

static bool ran_in(const gate *g, const char *environment) {
    for (int i = 0; i < g->run.platforms.count; i++)
        if (strcmp(g->environments[i], environment) == 0)
            return true;
    return false;
}

/* Only a run of a whole suite, or a shard of one, can tell that one of its cases is gone. Returns
 * the first. */
static const dc_entry *count_absent(gate *g) {
    const dc_entry *first = NULL;
    for (int i = 0; strcmp(g->suite, "-") != 0 && i < g->file.entries.count; i++) {
        dc_entry *entry = g->file.entries.at[i];
        if (entry->seen || strcmp(entry->suite, g->suite) != 0 || !ran_in(g, entry->environment) ||
            dc_shard_of(entry->id, g->shard.count) != g->shard.index)
            continue;
        first = first ? first : entry;
        g->summary.absent++;
        entry->marks.count = 0;
    }
    return first;
}

/* Names an environment of the run that has bits to hold, and no line. */
static void find_strange_environment(gate *g) {
    for (int p = 0; p < g->run.platforms.count && !*g->summary.reason; p++) {
        bool known = false;
        bool needed = false;
        for (int i = 0; i < g->file.entries.count && !known; i++)
            known = !strcmp(((dc_entry *)g->file.entries.at[i])->environment, g->environments[p]);
        for (int i = 0; i < g->run.cases.count && !needed; i++) {
            const dc_outline_case *c = g->run.cases.at[i];
            needed = c->platform == g->run.platforms.at[p] && dc_has_bits(c) && !c->planted;
        }
        if (needed && !known)
            dc_print(g->summary.reason, sizeof g->summary.reason,
                     "the file has nothing for the environment '%s'; its first line is for '%s'",
                     g->environments[p], ((dc_entry *)g->file.entries.at[0])->environment);
    }
}

static void conclude(gate *g, const dc_entry *absent) {
    dc_baseline_summary *s = &g->summary;
    const int64_t *count = s->counts;
    find_strange_environment(g);
    if (absent && !*s->reason)
        dc_print(s->reason, sizeof s->reason, "the suite no longer has %s (case %s)%s",
                 absent->name, absent->id, s->absent > 1 ? ", among others" : "");
    if (!*s->reason && g->request->strict && count[DC_BASELINE_UNCOMPARED])
        dc_print(s->reason, sizeof s->reason, "under --strict, every case's bits must be compared");
    s->verdict = count[DC_BASELINE_MISMATCH]                ? DC_FAIL
                 : count[DC_BASELINE_MISSING] || *s->reason ? DC_INCONCLUSIVE
                                                            : DC_PASS;
}

static dc_status go_through(gate *g, dc_error *error) {
    bool updating = g->summary.updating;
    DC_TRY(name_things(g, error));
    for (int i = 0; i < g->run.cases.count; i++) {
        const dc_outline_case *c = g->run.cases.at[i];
        int p = 0;
        while (g->run.platforms.at[p] != c->platform)
            p++;
        dc_entry *entry = dc_baseline_find(&g->file, g->environments[p], c->id);
        if (entry)
            entry->seen = true;
        DC_TRY(c->planted ? find(g, c, DC_BASELINE_UNCOMPARED, "it is a planted fault", error)
               : updating ? record_case(g, c, g->environments[p], entry, error)
                          : hold_case(g, c, entry, error));
    }
    const dc_entry *absent = count_absent(g);
    if (!updating)
        conclude(g, absent);
    return updating && (g->rewrite || absent)
               ? dc_baseline_write(g->request->baseline, &g->file, error)
               : DC_OK;
}

/* Shards may update one file at once. An update replaces the file, so the lock is on its folder.
 * Returns what to close, or -1. */
static int lock_folder(const char *path) {
    char target[PATH_MAX];
    if (!realpath(path, target))
        dc_print(target, sizeof target, "%s", path);
    int folder = open(dirname(target), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    return folder;
}

dc_status dc_baseline_settle(const dc_request *request, dc_store *store, int64_t run_id,
                             dc_verdict *verdict, dc_error *error) {
    if (!request->baseline)
        return DC_OK;
    gate g = {.request = request, .summary.updating = request->update_baseline};
    g.pool = &g.file.pool;
    dc_print(g.summary.file, sizeof g.summary.file, "%s", request->baseline);
    int lock = request->update_baseline ? lock_folder(request->baseline) : -1;
    dc_status status = dc_baseline_read(request->baseline, g.summary.updating, &g.file, error);
    if (status == DC_OK)
        status = dc_read_outline(g.pool, (dc_run_ref){store, run_id}, &g.run, error);
    if (status == DC_OK)
        status = go_through(&g, error);
    if (lock >= 0)
        close(lock);
    /* The run's own results are still worth reporting. */
    if (status != DC_OK) {
        g.findings.count = 0;
        g.summary.absent = 0;
        g.summary.verdict = DC_ERROR;
        dc_print(g.summary.reason, sizeof g.summary.reason, "%s", error->message);
    }
    status = dc_store_set_baseline(store, run_id, &g.summary, &g.findings, error);
    dc_baseline_free(&g.file);
    DC_TRY(status);
    *verdict = dc_baseline_verdict(store, run_id, *verdict);
    return dc_store_end_reading(store, error);
}
