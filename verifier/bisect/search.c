/* Which commit to try next, and which two to compare. */
#include "verifier/bisect/search.h"

#include "verifier/base/clock.h"

#include <math.h>

enum { MOST_FIRST_TRIES = 9, MOST_COMPARISONS = 4, LEAST_PARTS = 8, USUAL_BUDGET_SECONDS = 60 };

static bool is_measured(const dc_search *search, int at) {
    return dc_search_commit(search, at)->tried && !dc_search_commit(search, at)->skipped;
}

int dc_next_measured(const dc_search *search, int at) {
    while (++at < search->line->count && !is_measured(search, at))
        continue;
    return at;
}

/* Commits in a row that were not tried. */
typedef struct unseen {
    int first, count;
} unseen;

static unseen longest_unseen(const dc_search *search, int after, int before) {
    unseen longest = {0};
    for (int at = after + 1, count = 0; at < before; at++) {
        count = dc_search_commit(search, at)->tried ? 0 : count + 1;
        longest = count > longest.count ? (unseen){at + 1 - count, count} : longest;
    }
    return longest;
}

static dc_status try_commit(const dc_search *search, int at, dc_error *error) {
    const dc_bench *bench = &search->bisection->bench;
    dc_commit *commit = dc_search_commit(search, at);
    if (commit->tried)
        return DC_OK;
    commit->tried = true;
    return bench->prepare(bench->user, commit, error);
}

static dc_status try_middle(const dc_search *search, unseen part, dc_error *error) {
    return try_commit(search, part.first + part.count / 2, error);
}

/* A command that works nowhere must not cost a build of every commit. */
static dc_status begin(const dc_search *search, dc_error *error) {
    int count = search->line->count;
    DC_TRY(try_commit(search, 0, error));
    DC_TRY(try_commit(search, count - 1, error));
    for (int tries = 2; tries < MOST_FIRST_TRIES && dc_next_measured(search, -1) == count; tries++)
        DC_TRY(try_middle(search, longest_unseen(search, -1, count), error));
    return DC_OK;
}

/* Where an end of the line is broken: the commits in which the outermost working one may lie. */
static unseen unseen_at_an_end(const dc_search *search) {
    int first = dc_next_measured(search, -1);
    int last = search->line->count - 1;
    unseen part = {first, 0};
    if (first > last)
        return part;
    for (; part.first > 0 && !dc_search_commit(search, part.first - 1)->tried; part.first--)
        part.count++;
    if (part.count)
        return part;
    while (!is_measured(search, last))
        last--;
    for (part.first = last + 1; part.first + part.count < search->line->count &&
                                !dc_search_commit(search, part.first + part.count)->tried;)
        part.count++;
    return part;
}

/* The samples that pointed at a gap were picked for doing so, and do not count: a change, and the
 * taking back of one, is believed when fresh samples say the same. */
static dc_status compare(dc_search *search, int to, bool thorough, dc_error *error) {
    dc_bisection *bisection = search->bisection;
    dc_gap *gap = &search->gaps[to];
    dc_shift earlier = gap->shift;
    DC_TRY(bisection->bench.compare(bisection->bench.user, dc_search_commit(search, gap->from),
                                    dc_search_commit(search, to), thorough, &gap->shift, error));
    gap->is_final = thorough && (bisection->by_bits || gap->shift.kind == earlier.kind ||
                                 (!dc_is_change(&earlier) && !dc_is_change(&gap->shift)));
    if (++gap->comparisons >= MOST_COMPARISONS && !gap->is_final) {
        gap->shift.kind = DC_SHIFT_NOISY;
        gap->is_final = true;
    }
    if (bisection->by_bits || !dc_is_change(&gap->shift))
        return DC_OK;
    dc_span span = {search->line, gap->from, to, gap->shift};
    return dc_items_add(bisection->pool, &search->changes,
                        dc_pool_copy(bisection->pool, &span, sizeof span), error);
}

/* What more runs showed of a commit's bits also holds on its other side. */
static dc_status revise(const dc_search *search, int to, dc_error *error) {
    const dc_bench *bench = &search->bisection->bench;
    dc_gap *gap = &search->gaps[to];
    dc_shift shift = {0};
    if (to >= search->line->count || !gap->shift.kind || !is_measured(search, to) ||
        !is_measured(search, gap->from))
        return DC_OK;
    DC_TRY(bench->compare(bench->user, dc_search_commit(search, gap->from),
                          dc_search_commit(search, to), false, &shift, error));
    if (shift.kind != gap->shift.kind)
        *gap = (dc_gap){gap->from, shift};
    return DC_OK;
}

static dc_status confirm(dc_search *search, int to, dc_error *error) {
    DC_TRY(compare(search, to, true, error));
    if (!search->bisection->by_bits)
        return DC_OK;
    DC_TRY(revise(search, search->gaps[to].from, error));
    return revise(search, dc_next_measured(search, to), error);
}

/* A step may look smaller from afar, beside a slight change the other way. */
static bool is_suspect(const dc_shift *shift, double least) {
    dc_ratio ratio = shift->ratio.ratio < 1 ? dc_inverse_ratio(shift->ratio) : shift->ratio;
    return dc_is_change(shift) || (shift->pairs && ratio.low > 1 && ratio.ratio >= sqrt(least));
}

/* In the order of their urgency. */
typedef enum task_kind { COMPARE, CONFIRM, SPLIT, EXPLORE, SETTLE, NOTHING } task_kind;

typedef struct task {
    task_kind kind;
    int to;
    unseen part;
} task;

/* A gap is explored if it has more than `tolerated` commits in a row that were not tried. */
static task task_of(const dc_search *search, int to, int tolerated) {
    const dc_gap *gap = &search->gaps[to];
    unseen part = longest_unseen(search, gap->from, to);
    task_kind kind = NOTHING;
    if (!gap->shift.kind)
        kind = COMPARE;
    else if (part.count && is_suspect(&gap->shift, search->bisection->least))
        kind = SPLIT;
    else if (!gap->is_final && (dc_is_change(&gap->shift) || gap->comparisons > 1))
        kind = CONFIRM;
    else if (part.count > tolerated)
        kind = EXPLORE;
    else if (!gap->is_final && gap->shift.kind == DC_SHIFT_NOISY)
        kind = SETTLE;
    return (task){kind, to, part};
}

/* Of equals the oldest, so that work stays among the trees that were built last. */
static task choose(const dc_search *search, int tolerated) {
    task best = {.kind = NOTHING};
    for (int from = dc_next_measured(search, -1), to;
         (to = dc_next_measured(search, from)) < search->line->count; from = to) {
        if (search->gaps[to].from != from)
            search->gaps[to] = (dc_gap){.from = from};
        task next = task_of(search, to, tolerated);
        if (next.kind < best.kind ||
            (next.kind == EXPLORE && best.kind == EXPLORE && next.part.count > best.part.count))
            best = next;
    }
    return best;
}

/* Without a budget from the user, exploring may take as long as all that came before it, and
 * leaves no more than a part of the line unseen, however slow the builds are. */
static dc_status narrow(dc_search *search, dc_error *error) {
    double budget = search->bisection->budget;
    int most_unseen = search->line->count / (budget > 0 ? 1 : LEAST_PARTS);
    double started = dc_now();
    double deadline = INFINITY;
    for (;;) {
        unseen end = unseen_at_an_end(search);
        task next = end.count ? (task){SPLIT, 0, end}
                              : choose(search, dc_now() < deadline ? 0 : most_unseen);
        if (next.kind == NOTHING)
            return DC_OK;
        if (next.kind == EXPLORE && isinf(deadline))
            deadline =
                dc_now() + (budget > 0 ? budget : fmax(USUAL_BUDGET_SECONDS, dc_now() - started));
        if (next.kind == COMPARE)
            DC_TRY(compare(search, next.to, false, error));
        else if (next.kind == CONFIRM || next.kind == SETTLE)
            DC_TRY(confirm(search, next.to, error));
        else
            DC_TRY(try_middle(search, next.part, error));
    }
}

dc_status dc_search_line(dc_bisection *bisection, const dc_items *line, dc_items *steps,
                         dc_items *open, dc_error *error) {
    dc_search search = {bisection, line,
                        dc_pool_new(bisection->pool, sizeof(dc_gap) * ((size_t)line->count + 1))};
    if (!search.gaps)
        return DC_NO_MEMORY(error);
    DC_TRY(begin(&search, error));
    DC_TRY(narrow(&search, error));
    if (line == &bisection->line)
        bisection->longest_unseen = longest_unseen(&search, -1, line->count).count;
    return dc_list_stretches(&search, steps, open, error);
}
