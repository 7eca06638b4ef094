/* dc_sweep: a run that can be split, resumed and prolonged. */
#include "adapters/sweep/sweep.h"

#include "adapters/api/api.h"
#include "verifier/sweep/rounds.h"

#define OF_ONE_SHARD "shard,db,resume,junit"

static dc_status describe(const dc_request *request, dc_plan *plan, const char *suite,
                          dc_shard *shard, dc_run_heading *heading, dc_error *error) {
    DC_TRY(dc_shard_describe(request, plan, dc_version(), shard, error));
    return dc_prepare_run(request, plan, "sweep", suite, heading, error);
}

static dc_status check(const dc_request *request, dc_plan *plan, const char *suite,
                       dc_outcome **outcome, dc_error *error) {
    (void)outcome;
    return describe(request, plan, suite, &(dc_shard){0}, &(dc_run_heading){0}, error);
}

dc_status dc_check_sweep(const dc_request *request, dc_error *error) {
    dc_outcome *none;
    dc_request own = *request;
    own.out = NULL;
    return dc_with_plan(&own, check, &none, error);
}

static dc_status work(const dc_request *request, dc_plan *plan, const dc_shard *shard,
                      const dc_run_heading *heading, dc_ledger *ledger, dc_error *error) {
    const char *command = dc_command_line(&plan->pool, request, "sweep", OF_ONE_SHARD);
    dc_items planted = {0};
    dc_verdict verdict;
    if (!command)
        return DC_NO_MEMORY(error);
    for (int i = 0; i < plan->planted.count; i++)
        if (dc_shard_has_planted(shard, plan->planted.at[i]))
            DC_TRY(dc_items_add(&plan->pool, &planted, plan->planted.at[i], error));
    for (int i = 0; i < plan->cases.count; i++)
        ledger->cases += dc_shard_has(shard, plan->cases.at[i]);
    DC_TRY(dc_ledger_open(ledger, shard, heading, command, request->resume, error));
    if (ledger->is_over)
        return DC_OK;
    dc_void_junit(request, ledger->store, ledger->run_id);
    DC_TRY(dc_run_rounds(request, plan, shard, ledger, error));
    DC_TRY(dc_judge_run(request, ledger->store, ledger->run_id, &planted, &verdict, error));
    return dc_ledger_close(ledger, &planted, verdict, error);
}

static dc_status sweep(const dc_request *request, dc_plan *plan, const char *suite,
                       dc_outcome **outcome, dc_error *error) {
    dc_shard shard;
    dc_run_heading heading;
    dc_ledger ledger = {0};
    DC_TRY(describe(request, plan, suite, &shard, &heading, error));
    DC_TRY(dc_store_open(request->db, true, &ledger.store, error));
    dc_status status = work(request, plan, &shard, &heading, &ledger, error);
    if (status == DC_OK)
        return dc_make_outcome(request, ledger.store, ledger.run_id, outcome, error);
    return dc_cut_short(ledger.store, ledger.run_id, status, error);
}

dc_status dc_sweep(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    *outcome = NULL;
    if (request->shards || request->sbatch.count || request->merge_sbatch.count || request->wait ||
        request->collect || request->out)
        return DC_BAD(error, "--shards, --sbatch, --merge-sbatch, --wait, --collect and --out go "
                             "with --slurm; --shard I/N runs one shard here");
    return dc_with_plan(request, sweep, outcome, error);
}
