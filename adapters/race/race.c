/* The two traced runs. */
#include "adapters/race/race.h"

#include "adapters/exec/program.h"
#include "adapters/race/wording.h"

#include <inttypes.h>

/* Of a script. Each takes two more runs. */
enum { MOST_PROCESSES = 8 };

typedef struct hunt {
    dc_study *study;
    const dc_problem *problem;
    dc_repetition pair[2];
    dc_pool *pool;
    dc_race *race;
    dc_trace traces[2];
    dc_capture captures[2]; /* of a whole program */
    dc_hash hashes[2];
} hunt;

static dc_status give_reason(hunt *h, const char *reason, dc_error *error) {
    return (h->race->reason = reason) ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status run(hunt *h, int side, const char *trace, dc_error *error) {
    dc_study *study = h->study;
    dc_repetition repetition = h->pair[side];
    dc_execution own = {0};
    const dc_execution *execution = study->given ? &own : &study->last;
    repetition.trace = trace;
    if (dc_study_is_late(study))
        return give_reason(h, "the time ran out before the two schedules were traced", error);
    if (study->given) {
        dc_capture_run((dc_program *)study->given, study->c, &repetition, &h->captures[side], &own);
        h->hashes[side] = h->captures[side].hash;
        study->calls++;
    } else if (dc_study_call(study, h->problem, &repetition)) {
        h->hashes[side] = dc_study_hash(study);
    }
    if (execution->ending == DC_RETURNED)
        return DC_OK;
    return give_reason(h,
                       dc_pool_print(h->pool, "the schedule 0x%016" PRIx64 " gave no output: %s",
                                     repetition.seed, execution->message),
                       error);
}

static dc_status trace_both(hunt *h, uint32_t process, dc_error *error) {
    for (int side = 0; side < 2 && !h->race->reason; side++) {
        dc_trace *trace = &h->traces[side];
        DC_TRY(dc_trace_open(trace, process, error));
        DC_TRY(run(h, side, trace->path, error));
        if (!h->race->reason && trace->header->overflowed)
            return give_reason(h,
                               dc_pool_print(h->pool,
                                             "the run is too large: its trace passes %d MiB; try a "
                                             "smaller input, or fewer launches",
                                             DC_TRACE_MEBIBYTES),
                               error);
        if (!h->race->reason)
            DC_TRY(dc_trace_read(trace, error));
    }
    if (!h->race->reason && dc_hash_equal(h->hashes[0], h->hashes[1]))
        h->race->reason = "the two schedules give the same outputs when nothing else differs";
    return DC_OK;
}

static dc_status find_goal(hunt *h, uint32_t process, dc_goal *goal, dc_error *error) {
    const dc_diary *diaries[2];
    if (!h->study->given)
        return dc_goal_of_call(h->traces, &h->study->last.outputs, goal, error);
    for (int side = 0; side < 2; side++) {
        const dc_items *all = &h->captures[side].journal.diaries;
        if (process >= (uint32_t)all->count)
            return DC_OK;
        diaries[side] = all->at[process];
    }
    return dc_goal_of_program(h->traces, diaries, goal, error);
}

static dc_status follow(hunt *h, const dc_goal *goal, dc_error *error) {
    dc_search search = {0};
    const dc_clash *clash = dc_search_from(&search, goal->looks);
    dc_status status = search.failed ? DC_NO_MEMORY(error)
                       : clash && !clash->is_dead_end
                           ? dc_describe_clash(h->pool, clash, goal, h->race, error)
                           : dc_describe_dead_end(h->pool, &search, clash, goal, h->race, error);
    dc_pool_free(&search.pool);
    return status;
}

static void forget_runs(hunt *h) {
    for (int side = 0; side < 2; side++) {
        dc_trace_close(&h->traces[side]);
        dc_pool_free(&h->captures[side].pool);
        h->captures[side] = (dc_capture){0};
    }
}

static dc_status hunt_down(hunt *h, dc_error *error) {
    bool prints = false;
    /* A runner places a plugin's variables in its first call, which moves the arrays of the next.
     */
    if (!h->study->given && !h->study->c->kernel->command)
        DC_TRY(run(h, 0, NULL, error));
    for (uint32_t process = 0, processes = 1; process < processes; process++) {
        dc_goal goal = {0};
        if (process == MOST_PROCESSES)
            return give_reason(h,
                               dc_pool_print(h->pool,
                                             "no result differs in the first %d of the %" PRIu32
                                             " processes that launch kernels",
                                             MOST_PROCESSES, processes),
                               error);
        forget_runs(h);
        DC_TRY(trace_both(h, process, error));
        if (h->race->reason)
            return DC_OK;
        DC_TRY(find_goal(h, process, &goal, error));
        if (goal.found)
            return follow(h, &goal, error);
        processes = h->traces->header->processes;
        prints |= h->traces->printings.count > 0;
    }
    h->race->reason = prints ? "kernels print the same values, perhaps in another order, and no "
                               "result in device memory differs"
                             : "no result in device memory differs, so look on the host, as for a "
                               "missing wait";
    return DC_OK;
}

dc_status dc_find_race(dc_study *study, const dc_problem *problem, const dc_repetition pair[2],
                       dc_explanation *explanation, dc_error *error) {
    dc_pool *pool = &explanation->pool;
    hunt h = {study, problem, {pair[0], pair[0]}, pool, dc_pool_new(pool, sizeof(dc_race))};
    if (!h.race)
        return DC_NO_MEMORY(error);
    h.pair[1].seed = pair[1].seed;
    for (int side = 0; side < 2; side++)
        h.race->orders[side].seed = pair[side].seed;
    if (!pair[0].model)
        h.race->reason = "only the simulated GPU can be traced; run the case with --device sim";
    dc_status status = h.race->reason ? DC_OK : hunt_down(&h, error);
    forget_runs(&h);
    explanation->race = status == DC_OK ? h.race : NULL;
    return status;
}
