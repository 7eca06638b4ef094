#include "verifier/suite/agenda.h"

#include <stdlib.h>

enum { INPUTS_FOR_A_JOB = 2, UNSTORED_FOR_A_JOB = 16 };

/* A time limit, in multiples of what a call takes alone times the number of jobs. Below the first,
 * the load explains that it was passed. Above the second, no load does. */
#define WITHIN_LOAD 4.0
#define BEYOND_ANY_LOAD 100.0

typedef struct dc_shared_input {
    dc_held_input *input; /* from its first turn to its last */
    int turns_left;
    const dc_turn *preparer;
} dc_shared_input;

static void follow_planted(const dc_agenda *agenda, dc_turn *turn, const dc_turn **latest) {
    const dc_items *planted = &agenda->round->plan->planted;
    for (int i = 0; turn->c->planted && i < planted->count; i++)
        if (planted->at[i] == turn->c->planted) {
            turn->after = latest[i];
            latest[i] = turn;
        }
}

/* Adds the turns of one job, or with NULL those of none. `engines` is by ordinal. */
static dc_status add_turns(dc_agenda *agenda, dc_engine *const *engines, const dc_engine *job,
                           const dc_turn **latest, dc_error *error) {
    const dc_items *batches = &agenda->round->plan->batches;
    for (int b = 0; b < batches->count; b++) {
        const dc_batch *batch = batches->at[b];
        dc_shared_input *shared = NULL;
        for (int i = 0; i < batch->cases.count; i++) {
            const dc_case *c = batch->cases.at[i];
            dc_engine *engine = engines[c->ordinal];
            if (!engine || (job ? engine != job : c->site.job.program != NULL))
                continue;
            if (!shared && !(shared = dc_pool_new(&agenda->pool, sizeof *shared)))
                return DC_NO_MEMORY(error);
            shared->turns_left++;
            dc_turn *turn = &agenda->turns[agenda->count++];
            *turn = (dc_turn){c, engine, shared, .alone = job || dc_is_very_large(c)};
            follow_planted(agenda, turn, latest);
        }
    }
    return DC_OK;
}

dc_status dc_agenda_make(dc_agenda *agenda, const dc_round *round, dc_error *error) {
    const dc_plan *plan = round->plan;
    size_t cases = (size_t)plan->cases.count;
    *agenda = (dc_agenda){.round = round, .engines.jobs = round->jobs};
    agenda->turns = dc_pool_new(&agenda->pool, sizeof(dc_turn) * cases);
    dc_engine **engines = dc_pool_new(&agenda->pool, sizeof(void *) * cases);
    const dc_turn **latest =
        dc_pool_new(&agenda->pool, sizeof(void *) * (size_t)plan->planted.count);
    if (!agenda->turns || !engines || !latest)
        return DC_NO_MEMORY(error);
    for (size_t i = 0; i < cases; i++)
        if (!round->chosen || round->chosen[i])
            DC_TRY(dc_engines_expect(&agenda->engines, plan->cases.at[i], &engines[i], error));
    DC_TRY(add_turns(agenda, engines, NULL, latest, error));
    /* One job at a time: a cluster's launcher would make the next wait for the same nodes. */
    for (int i = 0; i < agenda->engines.all.count; i++) {
        const dc_engine *job = agenda->engines.all.at[i];
        if (job->first->site.job.program)
            DC_TRY(add_turns(agenda, engines, job, latest, error));
    }
    return DC_OK;
}

static void free_attempt(dc_attempt **attempt) {
    if (*attempt) {
        dc_result_free(&(*attempt)->result);
        dc_pool_free(&(*attempt)->names);
    }
    free(*attempt);
    *attempt = NULL;
}

void dc_turn_free_attempts(dc_turn *turn) {
    free_attempt(&turn->attempt);
    free_attempt(&turn->doubted);
}

static void free_input(dc_agenda *agenda, dc_shared_input *shared) {
    if (!shared->input)
        return;
    dc_held_input_free(shared->input);
    free(shared->input);
    shared->input = NULL;
    agenda->inputs_held--;
}

void dc_agenda_free(dc_agenda *agenda) {
    dc_engines_close(&agenda->engines);
    for (dc_turn *turn = agenda->turns; turn && turn < agenda->turns + agenda->count; turn++) {
        dc_turn_free_attempts(turn);
        free_input(agenda, turn->shared);
    }
    dc_pool_free(&agenda->pool);
}

static bool is_on_gpu(const dc_turn *turn) {
    return strcmp(turn->c->site.device, "gpu") == 0;
}

static dc_turn *choose(const dc_agenda *agenda) {
    dc_turn *first = agenda->turns + agenda->cursor;
    for (dc_turn *turn = first; turn < agenda->turns + agenda->count; turn++) {
        if (turn->state != DC_WAITING)
            continue;
        if (turn->alone)
            return turn == first && !agenda->running ? turn : NULL;
        if (turn != first && !turn->shared->input &&
            agenda->inputs_held >= INPUTS_FOR_A_JOB * agenda->round->jobs)
            return NULL;
        if (!turn->shared->preparer && (!turn->after || turn->after->state == DC_OVER) &&
            !(agenda->is_gpu_busy && is_on_gpu(turn)))
            return turn;
    }
    return NULL;
}

static bool start(dc_agenda *agenda, dc_turn *turn) {
    const dc_round *round = agenda->round;
    dc_shared_input *shared = turn->shared;
    if (!shared->input) {
        shared->input = calloc(1, sizeof *shared->input);
        agenda->inputs_held += shared->input != NULL;
    }
    turn->attempt = shared->input ? calloc(1, sizeof *turn->attempt) : NULL;
    if (!turn->attempt)
        return false;
    turn->attempt->c = turn->c;
    turn->attempt->registry = round->plan->registry;
    turn->attempt->input = shared->input;
    turn->attempt->recorded = round->recorded;
    turn->attempt->executor = dc_engines_take(&agenda->engines, turn->engine);
    turn->attempt->deadline = turn->c->round && !turn->doubted ? round->deadline : 0;
    turn->attempt->jobs = round->jobs < agenda->count ? round->jobs : agenda->count;
    turn->state = DC_RUNNING;
    shared->preparer = shared->input->ready ? NULL : turn;
    agenda->running++;
    agenda->is_exclusive = turn->alone;
    agenda->is_gpu_busy |= is_on_gpu(turn);
    return true;
}

static void advance(dc_agenda *agenda) {
    while (agenda->cursor < agenda->count && agenda->turns[agenda->cursor].state != DC_WAITING)
        agenda->cursor++;
}

dc_turn *dc_agenda_take(dc_agenda *agenda) {
    const dc_round *round = agenda->round;
    agenda->closed |= round->deadline > 0 && dc_now() >= round->deadline;
    if (agenda->closed || agenda->is_exclusive ||
        agenda->unstored >= UNSTORED_FOR_A_JOB * round->jobs)
        return NULL;
    dc_turn *turn = choose(agenda);
    if (turn && !start(agenda, turn)) {
        agenda->closed = agenda->out_of_memory = true;
        return NULL;
    }
    advance(agenda);
    return turn;
}

void dc_agenda_prepared(dc_turn *turn) {
    if (turn->shared->preparer == turn)
        turn->shared->preparer = NULL;
}

/* Whether the first attempt showed something that the second cannot explain away. */
static bool stands(const dc_attempt *first, const dc_attempt *second, int jobs) {
    if (second->result.verdict == DC_FAIL || first->result.verdict != DC_FAIL)
        return false;
    for (int check = 0; check < DC_CHECKS; check++)
        if (first->result.findings[check].verdict == DC_FAIL &&
            second->result.findings[check].verdict != DC_FAIL)
            return true;
    return first->timed_out && second->slowest * jobs * BEYOND_ANY_LOAD < first->c->regimen.timeout;
}

static void settle_doubt(dc_turn *turn, int jobs) {
    dc_attempt *second = turn->attempt;
    if (stands(turn->doubted, second, jobs)) {
        turn->attempt = turn->doubted;
        turn->doubted = second;
    } else if (turn->doubted->timed_out && !second->timed_out &&
               second->result.verdict != DC_FAIL &&
               second->slowest * jobs * WITHIN_LOAD < turn->c->regimen.timeout) {
        second->result.verdict = DC_ERROR;
        dc_print(second->result.reason, sizeof second->result.reason,
                 "it passed its time limit beside other cases and was quick alone, so it may hang "
                 "now and then; try a longer --timeout, or fewer --jobs");
    } else if (!second->timed_out && !second->killed) {
        dc_append(second->result.notes, sizeof second->result.notes, "\n",
                  "it %s beside other cases, and was run again alone",
                  turn->doubted->timed_out ? "passed its time limit" : "was killed");
    }
    free_attempt(&turn->doubted);
}

static void put_over(dc_agenda *agenda, dc_turn *turn) {
    if (turn->doubted)
        settle_doubt(turn,
                     agenda->round->jobs < agenda->count ? agenda->round->jobs : agenda->count);
    const dc_attempt *attempt = turn->attempt;
    if (!attempt->left_out)
        dc_note_planted(turn->c, attempt->result.verdict, attempt->result.diagnosis.cause);
    turn->state = DC_OVER;
    turn->engine->cases_left--;
    *(agenda->last_over ? &agenda->last_over->next_over : &agenda->first_over) = turn;
    agenda->last_over = turn;
    agenda->unstored++;
}

void dc_agenda_finish(dc_agenda *agenda, dc_turn *turn) {
    const dc_case *c = turn->c;
    dc_attempt *attempt = turn->attempt;
    dc_executor *executor = attempt->executor;
    agenda->running--;
    agenda->is_exclusive = false;
    agenda->is_gpu_busy &= !is_on_gpu(turn);
    agenda->closed |= attempt->stopped;
    if (agenda->round->jobs > 1 && !turn->alone && (attempt->timed_out || attempt->killed)) {
        int place = (int)(turn - agenda->turns);
        turn->doubted = attempt;
        turn->attempt = NULL;
        turn->state = DC_WAITING;
        turn->alone = true;
        agenda->cursor = place < agenda->cursor ? place : agenda->cursor;
    } else {
        put_over(agenda, turn);
    }
    /* A runner's shared memory never shrinks. */
    bool keep = !(c->planted && c->planted->caught) && !dc_is_very_large(c);
    dc_engines_return(&agenda->engines, turn->engine, executor, keep);
    if (turn->state == DC_OVER && --turn->shared->turns_left == 0)
        free_input(agenda, turn->shared);
}

bool dc_agenda_is_done(const dc_agenda *agenda) {
    return !agenda->running && (agenda->closed || agenda->cursor == agenda->count);
}

dc_turn *dc_agenda_collect(dc_agenda *agenda) {
    dc_turn *first = agenda->first_over;
    agenda->first_over = agenda->last_over = NULL;
    agenda->unstored = 0;
    return first;
}
