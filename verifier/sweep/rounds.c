#include "verifier/sweep/rounds.h"

#include "verifier/base/clock.h"
#include "verifier/suite/run.h"

/* Beyond these, a further round's case is stored only if it fails or ends in an error. */
enum { MOST_EXTRA_STORED = 10000 };

typedef struct work {
    dc_ledger *ledger;
    double began; /* by dc_now, had it run without a break */
    /* By ordinal. */
    bool *due;    /* in the first round */
    bool *worthy; /* of further rounds */
} work;

static bool is_grave(dc_verdict verdict) {
    return verdict == DC_FAIL || verdict == DC_ERROR;
}

/* A case that has failed would only fail again and again. */
static void take_note(work *w, const dc_case *c, int64_t round, dc_verdict verdict) {
    if (round == 0)
        w->worthy[c->ordinal] = verdict != DC_SKIP && !c->planted && !dc_is_very_large(c);
    w->worthy[c->ordinal] &= !is_grave(verdict);
}

static bool tally(void *user, const dc_case *c, const dc_result *result) {
    work *w = user;
    dc_ledger *ledger = w->ledger;
    bool is_extra = c->round && result && result->verdict != DC_SKIP;
    if (result)
        take_note(w, c, c->round, result->verdict);
    ledger->cases_left -= !c->round;
    ledger->extra_cases += is_extra;
    for (int i = 0; is_extra && i < result->configuration_count; i++)
        ledger->extra_reps +=
            result->configurations[i].seeded_reps + result->configurations[i].free_reps;
    ledger->seconds = dc_now() - w->began;
    dc_ledger_save(ledger);
    return !c->round ||
           (is_extra && (is_grave(result->verdict) || ledger->extra_cases <= MOST_EXTRA_STORED));
}

static int index_of(const dc_rows *row, const char *column, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (dc_row_is(row, column, names[i]))
            return i;
    return 0;
}

static dc_status recall(work *w, const dc_plan *plan, const dc_shard *shard, dc_error *error) {
    dc_ledger *ledger = w->ledger;
    for (int i = 0; i < plan->cases.count; i++)
        w->due[i] = dc_shard_has(shard, plan->cases.at[i]);
    for (dc_rows *row = dc_ledger_cases(ledger); dc_rows_next(row);) {
        int64_t ordinal = dc_row_int(row, "ordinal");
        if (ordinal < 0 || ordinal >= plan->cases.count)
            continue;
        const dc_case *c = plan->cases.at[ordinal];
        dc_verdict verdict = (dc_verdict)index_of(row, "verdict", dc_verdict_names);
        take_note(w, c, dc_row_int(row, "round"), verdict);
        dc_note_planted(c, verdict, (dc_cause)index_of(row, "cause", dc_cause_names));
        w->due[ordinal] &= dc_row_int(row, "round") != 0;
    }
    ledger->cases_left = 0;
    for (int i = 0; i < plan->cases.count; i++)
        ledger->cases_left += w->due[i];
    return dc_store_end_reading(ledger->store, error);
}

static uint64_t mix(uint64_t a, uint64_t b) {
    return dc_hash_bytes((dc_hash){a, 0}, &b, sizeof b).low;
}

/* The inputs come in a new order, since the budget ends in the middle of a round. Returns whether
 * it has any case. */
static bool prepare_round(const work *w, dc_plan *plan) {
    /* A round that a kill cut short is not taken up again, and its number is not used twice. */
    int number = (int)(w->ledger->rounds + w->ledger->resumes + 1);
    uint64_t seed = mix(w->ledger->fresh, (uint64_t)number);
    bool any = false;
    dc_plan_reseed(plan, seed);
    for (int i = plan->batches.count - 1; i > 0; i--) {
        uint64_t other = mix(seed, (uint64_t)i) % ((uint64_t)i + 1);
        void *batch = plan->batches.at[other];
        plan->batches.at[other] = plan->batches.at[i];
        plan->batches.at[i] = batch;
    }
    for (int i = 0; i < plan->cases.count; i++) {
        ((dc_case *)plan->cases.at[i])->round = number;
        any |= w->worthy[i];
    }
    return any;
}

static dc_status save(work *w, dc_error *error) {
    w->ledger->seconds = dc_now() - w->began;
    dc_store_begin_writing(w->ledger->store);
    dc_ledger_save(w->ledger);
    return dc_store_end_writing(w->ledger->store, error);
}

dc_status dc_run_rounds(const dc_request *request, dc_plan *plan, const dc_shard *shard,
                        dc_ledger *ledger, dc_error *error) {
    size_t bytes = sizeof(bool) * (size_t)plan->cases.count;
    work w = {ledger, dc_now() - ledger->seconds, dc_pool_new(&plan->pool, bytes),
              dc_pool_new(&plan->pool, bytes)};
    if (!w.due || !w.worthy)
        return DC_NO_MEMORY(error);
    dc_round round = {.request = request,
                      .plan = plan,
                      .store = ledger->store,
                      .run_id = ledger->run_id,
                      .jobs = shard->jobs,
                      .chosen = w.due,
                      .tally = tally,
                      .user = &w};
    DC_TRY(recall(&w, plan, shard, error));
    DC_TRY(save(&w, error));
    DC_TRY(dc_run_round(&round, error));
    round.chosen = w.worthy;
    round.deadline = w.began + shard->budget;
    while (dc_now() < round.deadline && prepare_round(&w, plan)) {
        DC_TRY(dc_run_round(&round, error));
        if (dc_now() >= round.deadline)
            break;
        ledger->rounds++;
        DC_TRY(save(&w, error));
    }
    return save(&w, error);
}
