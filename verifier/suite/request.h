/* What the user asked for: the inside of the public dc_request. */
#ifndef DC_VERIFIER_SUITE_REQUEST_H
#define DC_VERIFIER_SUITE_REQUEST_H

#include "verifier/suite/selection.h"

struct dc_request {
    dc_pool pool;
    dc_selection flags;
    dc_items outputs;                           /* dc_words: the recorded outputs */
    dc_items snapshots;                         /* dc_words: "STEP=FILE" */
    dc_items includes;                          /* dc_words: folders of headers */
    dc_items watches, ignores, ignored_kernels; /* dc_words */
    /* NULL where not given, but for `db` and `program`. */
    const char *suite, *db, *label, *name, *out, *junit, *program, *arch, *cc, *allow_finding,
        *partition, *folder, *standard_input;
    /* As they were typed; the command that takes one checks it. */
    const char *jobs, *budget, *sweep_id, *shard, *shards, *baseline, *html, *markdown, *csv,
        *against, *keep, *older_than, *run, *good, *bad, *build, *by;
    dc_items sbatch, merge_sbatch; /* dc_words */
    bool has_seed;
    uint64_t seed;
    bool strict, no_xfail, resume, update_baseline, dry_run, wait, collect, full, bisect;
    bool only_mpfr;
    bool timed; /* `time` sets this in its own copy */

    dc_text words;    /* the options again, as a command line */
    dc_items options; /* and as dc_words, in order; a switch has "true" or "false" */
    dc_progress progress;
    void *progress_user;
};

/* dc_request_set, in the library's floating-point mode and locale. */
dc_status dc_request_apply(dc_request *request, const char *option, const char *value,
                           dc_error *error);

#endif
