/* What a run comes to. It is read from the store, which has the cases of before a --resume, and
 * those of other shards. */
#include "verifier/suite/run.h"

void dc_note_planted(const dc_case *c, dc_verdict verdict, dc_cause cause) {
    dc_planted *planted = c->planted;
    if (planted)
        planted->tried |= verdict != DC_SKIP || c->kernel->device == DC_DEVICE_CPU;
    if (planted && verdict == DC_XFAIL)
        planted->caught |= !planted->cause || planted->cause == cause;
}

dc_verdict dc_run_verdict(dc_store *store, int64_t run_id, const dc_items *planted) {
    dc_rows *row = dc_store_query(store, DC_QUERY_GROUNDS, run_id);
    if (!dc_rows_next(row))
        return DC_ERROR;
    bool strict = dc_row_int(row, "strict");
    bool missed = dc_row_int(row, "missed");
    for (int i = 0; i < planted->count; i++) {
        const dc_planted *fault = planted->at[i];
        missed |= fault->tried && !fault->caught;
    }
    if (dc_row_int(row, "failed") || missed || (strict && dc_row_int(row, "xpassed")))
        return DC_FAIL;
    if (dc_row_int(row, "errors"))
        return DC_ERROR;
    bool is_empty_shard = dc_row_int(row, "is_shard") && !dc_row_int(row, "cases");
    if (dc_row_int(row, "gaps") || (!dc_row_int(row, "checked") && !is_empty_shard) ||
        (strict && dc_row_int(row, "open")))
        return DC_INCONCLUSIVE;
    return DC_PASS;
}

dc_status dc_exit_status(dc_verdict verdict) {
    return verdict == DC_PASS ? DC_OK : verdict == DC_FAIL ? DC_BROKEN : DC_UNABLE;
}
