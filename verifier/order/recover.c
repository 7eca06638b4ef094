/* A subtree grows from its first term: each question names the next term, and the answer is the
 * stretch that is added next. Where that ends, the next subtree starts. Then each of them is stood
 * for by its first term, and those are treated likewise. */
#include "verifier/order/recover.h"

enum { FRUITLESS_STARTS = 4, BLOCK_GUESSES = 3, WIDEST_LANE = 16 };

/* A subtree that was recovered, by the ranks of its terms. */
typedef struct known {
    dc_tree tree;
    int32_t span;
    int32_t seen_at;
    int proofs;
    bool doubted; /* like terms have had another subtree */
} known;

static void solve(dc_recovery *r, dc_terms terms);

static int32_t span_of(dc_terms terms) {
    return terms.at[terms.count - 1] - terms.at[0];
}

static known *find_known(const dc_recovery *r, dc_terms terms) {
    for (int i = r->known.count - 1; i >= 0; i--) {
        known *k = r->known.at[i];
        if (k->tree.terms == terms.count && k->span == span_of(terms))
            return k;
    }
    return NULL;
}

static bool is_trusted(const dc_recovery *r, const known *k) {
    return k && !k->doubted && k->proofs >= r->boldness.proofs;
}

static known *add_known(dc_recovery *r, dc_terms terms) {
    known *k = dc_probe_new(r->probe, 1, sizeof *k);
    dc_addition *steps = dc_probe_new(r->probe, terms.count, sizeof *steps);
    dc_error unused;
    if (!steps || dc_items_add(&r->probe->pool, &r->known, k, &unused) != DC_OK)
        return NULL;
    *k = (known){{terms.count, steps}, span_of(terms), terms.at[0]};
    r->known_terms += terms.count;
    return k;
}

/* The last steps are those of `terms`. */
static void remember(dc_recovery *r, dc_terms terms) {
    dc_probe *probe = r->probe;
    if (probe->halt || terms.count < 3 || terms.count > r->boldness.largest)
        return;
    known *k = find_known(r, terms);
    bool is_new = !k;
    if (k ? k->seen_at == terms.at[0] : r->known_terms > 32 * (int64_t)probe->all.count)
        return;
    if (is_new && !(k = add_known(r, terms)))
        return;
    int32_t *rank = probe->spare;
    for (int32_t i = 0; i < terms.count; i++)
        rank[terms.at[i]] = i;
    const dc_addition *step = r->steps + r->step_count - (terms.count - 1);
    for (dc_addition *kept = k->tree.steps; kept < k->tree.steps + terms.count - 1;
         kept++, step++) {
        if (is_new)
            *kept = (dc_addition){rank[step->into], rank[step->from], step->fused};
        k->doubted |= kept->into != rank[step->into] || kept->from != rank[step->from] ||
                      kept->fused != step->fused;
    }
    k->proofs += !is_new;
    k->seen_at = terms.at[0];
}

static bool recall(dc_recovery *r, dc_terms terms) {
    const known *k = find_known(r, terms);
    if (!is_trusted(r, k))
        return false;
    for (const dc_addition *step = k->tree.steps; step < k->tree.steps + terms.count - 1; step++)
        dc_add_step(r, terms.at[step->into], terms.at[step->from], step->fused);
    return true;
}

/* The end of the least subtree that holds terms `from` and `other`, if it is a stretch that starts
 * at `from`. Otherwise 0. */
static int32_t reach(dc_recovery *r, dc_terms terms, int32_t from, int32_t other) {
    dc_set_pair(r->probe, terms.at[from], terms.at[other]);
    return dc_absorbed_stretch(r->probe, terms, from);
}

/* It can miss a subtree, which only costs calls. */
static bool is_subtree(dc_recovery *r, dc_terms terms, int32_t from, int32_t end) {
    dc_set_spread(r->probe, dc_terms_between(terms, from, end));
    return dc_absorbed_stretch(r->probe, terms, from) == end;
}

/* A subtree that grows: terms `from` to `end - 1` are joined. */
typedef struct growth {
    dc_terms terms;
    int32_t from, end;
} growth;

static void take(dc_recovery *r, growth *g, int32_t end) {
    solve(r, dc_terms_between(g->terms, g->end, end));
    if (!r->probe->halt)
        dc_add_step(r, g->terms.at[g->from], g->terms.at[g->end], false);
    g->end = end;
}

static bool sequence_reaches(dc_recovery *r, const growth *g, int32_t length, int32_t parts) {
    int32_t end = g->end + parts * length;
    return reach(r, g->terms, g->from, end - length) == end;
}

/* Two parts of one length have come in a row. Looks for the last that does. */
static void take_sequence(dc_recovery *r, growth *g, int32_t length) {
    int32_t room = (g->terms.count - g->end) / length, good = 0, bad = 2;
    if (room < 5)
        return;
    /* The very last part would end at the end in any tree. */
    if (sequence_reaches(r, g, length, room / 2) && sequence_reaches(r, g, length, room - 1)) {
        good = room - 1;
    } else {
        for (; bad < room - 1 && sequence_reaches(r, g, length, bad); bad *= 2)
            good = bad;
        for (bad = bad < room ? bad : room; bad - good > 1;) {
            int32_t middle = (good + bad) / 2;
            *(sequence_reaches(r, g, length, middle) ? &good : &bad) = middle;
        }
    }
    for (; good > 0; good--)
        take(r, g, g->end + length);
}

/* What has grown so far may be the start of the first of some lanes, and is then joined afresh. */
static bool take_lanes(dc_recovery *r, growth *g) {
    dc_terms terms = dc_terms_between(g->terms, g->from, g->terms.count);
    int32_t width = g->end - g->from;
    if (!r->boldness.guesses || width > WIDEST_LANE ||
        (width > 1 && g->from > 0 && width != r->lanes.width))
        return false;
    dc_lanes lanes = dc_find_lanes(r->probe, terms, width, r->lanes.count, !r->boldness.steady);
    int32_t *room = lanes.count ? dc_probe_new(r->probe, lanes.length, sizeof *room) : NULL;
    if (!room || r->probe->halt)
        return false;
    dc_terms block = dc_terms_between(terms, 0, lanes.length);
    r->lanes = lanes;
    r->step_count -= width - 1;
    g->end = g->from + block.count;
    if (block.count < terms.count && recall(r, block))
        return true;
    for (int32_t lane = 0; lane < lanes.count; lane++)
        solve(r, dc_lane_terms(block, lanes, lane, room));
    for (int32_t lane = 0, at = 0; lane < lanes.count; lane++, at += width)
        room[lane] = block.at[at];
    solve(r, (dc_terms){room, lanes.count});
    remember(r, block);
    return true;
}

/* The end of the stretch that is added next as a whole, or 0. */
static int32_t next_part(dc_recovery *r, const growth *g) {
    int32_t size = g->end - g->from;
    if (g->from == 0 && g->end + 1 == g->terms.count)
        return g->terms.count;
    int32_t end = reach(r, g->terms, g->from, g->end);
    if (!end)
        return 0;
    dc_terms part = dc_terms_between(g->terms, g->end, end);
    bool evident = part.count == 1 || (r->boldness.steady && part.count <= size + size / 8) ||
                   (part.count <= size && is_trusted(r, find_known(r, part)));
    return evident || is_subtree(r, g->terms, g->end, end) ? end : 0;
}

/* Joins the longest stretch from `from` that it finds to be a subtree, and returns its end. */
static int32_t grow(dc_recovery *r, dc_terms terms, int32_t from, bool tries_lanes) {
    growth g = {terms, from, from + 1};
    for (int32_t previous = 0; g.end < terms.count && !r->probe->halt;) {
        int32_t end = next_part(r, &g), length = end - g.end;
        if (!end) {
            if (!tries_lanes || !take_lanes(r, &g))
                break;
            tries_lanes = false;
            previous = 0;
            continue;
        }
        /* Not every beginning of a long sequence, which would take quadratic memory. */
        if (length != previous || 4 * length > g.end - from)
            remember(r, dc_terms_between(terms, from, g.end));
        take(r, &g, end);
        if (length > 0 && length == previous &&
            (r->boldness.steady || (r->boldness.guesses && length == 1)))
            take_sequence(r, &g, length);
        previous = length;
    }
    remember(r, dc_terms_between(terms, from, g.end));
    return g.end;
}

/* Whether all the whole blocks from `from` on are subtrees like the one just before. */
static bool blocks_follow(dc_recovery *r, dc_terms terms, int32_t from, int32_t length) {
    int32_t end = terms.count - (terms.count - from) % length, across = 1;
    while (across + 1 < length &&
           terms.at[from - length + across] != r->steps[r->step_count - 1].from)
        across++;
    for (int32_t i = 0; i < terms.count; i++)
        r->probe->inside[i] = i >= from && i < end;
    for (int32_t i = from; i < end; i += length)
        dc_set_pair(r->probe, terms.at[i], terms.at[i + across]);
    return dc_absorbs_inside(r->probe, terms);
}

/* Cuts the terms after the first subtree, which ends at `end`, into more of them. */
static dc_terms cut_up(dc_recovery *r, dc_terms terms, int32_t end) {
    int32_t *firsts = dc_probe_new(r->probe, terms.count - end + 1, sizeof *firsts);
    int32_t count = 0, length = end, fruitless = 0, guesses = 0;
    if (firsts)
        firsts[count++] = terms.at[0];
    while (firsts && end < terms.count && !r->probe->halt) {
        int32_t from = end;
        fruitless = length == 1 ? fruitless + 1 : 0;
        if (r->boldness.guesses && length > 1 && terms.count - from >= 2 * length &&
            guesses++ < BLOCK_GUESSES && blocks_follow(r, terms, from, length)) {
            for (; end + length <= terms.count; end += length) {
                solve(r, dc_terms_between(terms, end, end + length));
                firsts[count++] = terms.at[end];
            }
            continue;
        }
        end = fruitless < FRUITLESS_STARTS ? grow(r, terms, from, fruitless == 0) : from + 1;
        length = end - from;
        firsts[count++] = terms.at[from];
    }
    return (dc_terms){firsts, count};
}

static void solve(dc_recovery *r, dc_terms terms) {
    if (r->probe->halt || terms.count < 2 || recall(r, terms))
        return;
    int32_t end = grow(r, terms, 0, true);
    if (end == terms.count)
        return;
    dc_terms firsts = cut_up(r, terms, end);
    if (firsts.count < terms.count)
        solve(r, firsts);
    else
        dc_recover_irregular(r, terms);
    remember(r, terms);
}

bool dc_recover(dc_recovery *recovery, dc_tree *tree) {
    dc_probe *probe = recovery->probe;
    recovery->steps = dc_probe_new(probe, probe->all.count, sizeof *recovery->steps);
    recovery->step_count = 0;
    solve(recovery, probe->all);
    *tree = (dc_tree){probe->all.count, recovery->steps};
    return !probe->halt;
}
