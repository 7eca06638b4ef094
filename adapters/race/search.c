/* Depth first, on a stack of its own: a long sum is a chain of as many questions. */
#include "adapters/race/search.h"

#include <stdlib.h>

/* In records looked at, so that the answer does not depend on the machine. The first is some
 * seconds. The second is for finding an earlier answer, once there is one. */
#define MOST_EFFORT INT64_C(3000000000)
enum { FURTHER_EFFORT = 100000000, EFFORT_OF_A_QUESTION = 3000 };

/* A question whose own questions, from `first` to `end`, are being asked. */
typedef struct level {
    int64_t first, next, end;
    int64_t memo;
    bool wants_latest;
    const dc_clash *best;
} level;

typedef struct descent {
    dc_search *search;
    level *levels;
    int64_t depth, room;
    dc_index asked;
    const dc_clash **answers; /* of each question asked */
    int64_t answer_room;
} descent;

/* `items` points to an array's pointer. */
static bool make_room(dc_search *search, void *items, int64_t count, int64_t *room, size_t bytes) {
    if (count < *room)
        return true;
    void *more = realloc(*(void **)items, bytes * (size_t)(2 * count + 16));
    search->failed |= !more;
    if (!more)
        return false;
    *(void **)items = more;
    *room = 2 * count + 16;
    return true;
}

void dc_ask(dc_search *search, dc_question question) {
    question.rank = search->rank;
    question.needs_identity = search->needs_identity;
    if (make_room(search, &search->questions, search->count, &search->room, sizeof question))
        search->questions[search->count++] = question;
}

void dc_ask_values(dc_search *search, dc_value a, dc_value b, uint64_t care) {
    care &= a.bits ^ b.bits;
    if (care)
        dc_ask(search, (dc_question){DC_OF_VALUES, .care = care, .values = {a, b}});
}

void dc_ask_operands(dc_search *search, dc_act a, dc_act b, int operand) {
    dc_ask_values(search, dc_operand(a, operand), dc_operand(b, operand), UINT64_MAX);
}

void dc_ask_control(dc_search *search, dc_act a, dc_act b) {
    dc_ask(search, (dc_question){DC_OF_CONTROL, .values = {{a, a}, {b, b}}});
}

void dc_ask_bytes(dc_search *search, dc_look a, dc_look b) {
    dc_ask(search, (dc_question){DC_OF_BYTES, .looks = {a, b}});
}

void dc_answer_with(dc_search *search, const dc_clash *clash) {
    const dc_clash *kept = dc_pool_copy(&search->pool, clash, sizeof *clash);
    search->failed |= !kept;
    if (kept)
        dc_ask(search, (dc_question){DC_ANSWERED, .clash = kept});
}

static uint64_t name_of(dc_act act) {
    return (uint64_t)dc_ref(act.trace, act.event) * DC_LANES + (uint64_t)act.lane;
}

static dc_hash key_of(const dc_question *q) {
    uint64_t words[8] = {q->topic, q->care};
    for (size_t side = 0; side < 2; side++) {
        uint64_t *own = words + 2 + 3 * side;
        if (q->topic == DC_OF_BYTES) {
            own[0] = q->looks[side].address;
            own[1] = q->looks[side].time;
        } else {
            own[0] = name_of(q->values[side].maker);
            own[1] = name_of(q->values[side].user);
            own[2] = (uint64_t)q->values[side].result;
        }
    }
    return dc_hash_bytes((dc_hash){0}, words, sizeof words);
}

static dc_act first_act(const dc_clash *clash) {
    return clash->access[0].act.event ? clash->access[0].act : clash->rival[0].act;
}

/* Of a ticket and another race in one launch, the ticket is the one that may only have dealt out
 * the work. */
static bool is_better(const dc_clash *a, const dc_clash *b, bool wants_latest) {
    dc_act x = first_act(a);
    dc_act y = first_act(b);
    if (a->is_identity || b->is_identity)
        return !a->is_identity;
    if (a->is_dead_end || b->is_dead_end || !x.event || !y.event)
        return !a->is_dead_end && b->is_dead_end;
    if ((a->kind == DC_RACE_TICKET) != (b->kind == DC_RACE_TICKET) &&
        dc_work_of(x) == dc_work_of(y))
        return b->kind == DC_RACE_TICKET;
    return wants_latest ? x.event > y.event : x.event < y.event;
}

static void offer(level *to, const dc_clash *clash) {
    if (clash && (!to->best || is_better(clash, to->best, to->wants_latest)))
        to->best = clash;
}

static void open_question(descent *d, dc_question question) {
    dc_search *search = d->search;
    int64_t fresh = d->asked.count;
    int64_t memo = 0;
    dc_error error;
    if (question.topic == DC_ANSWERED) {
        offer(&d->levels[d->depth - 1], question.clash);
        return;
    }
    search->failed |= dc_index_intern(&d->asked, key_of(&question), fresh, &memo, &error) != DC_OK;
    if (search->failed || !make_room(search, &d->answers, fresh, &d->answer_room, sizeof(void *)) ||
        !make_room(search, &d->levels, d->depth, &d->room, sizeof *d->levels))
        return;
    if (memo != fresh) {
        offer(&d->levels[d->depth - 1], d->answers[memo]);
        return;
    }
    int64_t first = search->count;
    d->answers[memo] = NULL;
    search->rank = 0;
    search->wants_latest = search->needs_identity = false;
    if (question.topic == DC_OF_VALUES)
        dc_pursue_values(search, question.values, question.care);
    else if (question.topic == DC_OF_CONTROL)
        dc_pursue_control(search, question.values);
    else
        dc_pursue_bytes(search, question.looks);
    d->levels[d->depth++] = (level){first, first, search->count, memo, search->wants_latest};
}

static bool is_answered(const level *at) {
    return at->best && !at->best->is_identity;
}

static bool has_more(const dc_search *search, const level *at) {
    return at->next < at->end && (!is_answered(at) || search->questions[at->next].rank ==
                                                          search->questions[at->next - 1].rank);
}

const dc_clash *dc_search_from(dc_search *search, const dc_look looks[2]) {
    descent d = {search};
    const dc_clash *answer = NULL;
    int64_t limit = MOST_EFFORT;
    int64_t effort = 0;
    open_question(&d, (dc_question){DC_OF_BYTES, .looks = {looks[0], looks[1]}});
    while (d.depth && !search->failed) {
        level *top = &d.levels[d.depth - 1];
        effort = looks[0].reader.trace->effort + looks[1].reader.trace->effort;
        if (is_answered(top) && limit == MOST_EFFORT && effort + FURTHER_EFFORT < limit)
            limit = effort + FURTHER_EFFORT;
        /* Past the limit nothing more is asked, or a question that was cut short would count as
         * one without an answer, and the next rank would get the blame. */
        if (effort < limit && has_more(search, top)) {
            looks[0].reader.trace->effort += EFFORT_OF_A_QUESTION;
            if (!search->questions[top->next++].needs_identity || top->best)
                open_question(&d, search->questions[top->next - 1]);
            continue;
        }
        answer = d.answers[top->memo] = top->best;
        search->count = top->first;
        if (--d.depth)
            offer(top - 1, answer);
    }
    answer = answer && !answer->is_identity ? answer : NULL;
    search->gave_up |= !answer && effort >= limit;
    dc_index_free(&d.asked);
    free(d.answers);
    free(d.levels);
    free(search->questions);
    search->questions = NULL;
    search->count = search->room = 0;
    return search->failed ? NULL : answer;
}
