/* Why two series of updates to one byte end differently: another start, other terms, a read at
 * another point, an update that was lost, or else their order. */
#include "adapters/race/search.h"

#include <stdlib.h>

enum { MOST_WITNESSES = 64, CLOSE_IN_ULPS = 1 << 12 };

/* The updates since the last plain write, up to the look. */
typedef struct series {
    const dc_history *history;
    const dc_write *at;
    int64_t count;
    bool *unmatched; /* by one with the same terms in the other series */
} series;

static series series_of(const dc_history *h) {
    int64_t first = h->seen;
    while (first && h->writes[first - 1].updates)
        first--;
    return (series){h, h->writes + first, h->seen - first};
}

static int64_t start_of(const series *s) {
    return s->at - s->history->writes;
}

static bool starts_differ(const series s[2]) {
    const dc_write *bases[2];
    uint64_t starts[2];
    bool known = true;
    for (int side = 0; side < 2; side++) {
        bases[side] = start_of(&s[side]) ? s[side].at - 1 : NULL;
        starts[side] = s[side].count ? s[side].at->is.found
                       : bases[side] ? bases[side]->is.value
                                     : 0;
        known &= s[side].count || (bases[side] && bases[side]->is.bytes);
    }
    if (known)
        return starts[0] != starts[1];
    return bases[0] && bases[1]
               ? dc_site_of(bases[0]->is.act)->id != dc_site_of(bases[1]->is.act)->id
               : bases[0] != bases[1];
}

/* Marks the latest of the updates that the other series has fewer of. */
static bool match(series *own, const series *other) {
    dc_index places = {0};
    dc_error error;
    int64_t *left = calloc((size_t)other->count + 1, sizeof *left);
    bool fine = left && (own->unmatched = calloc((size_t)own->count + 1, sizeof(bool)));
    for (int64_t i = 0, place = 0; fine && i < other->count; i++)
        if ((fine = dc_index_intern(&places, (dc_hash){other->at[i].terms, 1}, places.count, &place,
                                    &error) == DC_OK))
            left[place]++;
    for (int64_t i = 0; fine && i < own->count; i++) {
        int64_t place = dc_index_find(&places, (dc_hash){own->at[i].terms, 1});
        own->unmatched[i] = place < 0 || left[place]-- <= 0;
    }
    dc_index_free(&places);
    free(left);
    return fine;
}

static const dc_write *first_unmatched(const series *s) {
    for (int64_t i = 0; i < s->count; i++)
        if (s->unmatched[i])
            return &s->at[i];
    return NULL;
}

static uint64_t sum_of_terms(const dc_history *h) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < h->count; i++)
        sum += h->writes[i].updates ? h->writes[i].terms : 0;
    return sum;
}

/* The same thread's update with the same terms, in the same place among those. With `from`, any
 * thread's will do, from that place on. */
static const dc_write *twin_of(const dc_write *write, const dc_history *own,
                               const dc_history *other, int64_t from) {
    const dc_write *any = NULL;
    int64_t place = 0;
    own->look.reader.trace->effort += own->count + other->count;
    for (const dc_write *w = own->writes; w < write; w++)
        place += w->terms == write->terms && dc_same_thread(w->is.act, write->is.act);
    for (const dc_write *w = other->writes; w < other->writes + other->count; w++) {
        if (!w->updates || w->terms != write->terms)
            continue;
        if (dc_same_thread(w->is.act, write->is.act) && !place-- && w - other->writes >= from)
            return w;
        any = !any && from >= 0 && w - other->writes >= from ? w : any;
    }
    return any;
}

static void ask_terms(dc_search *search, const dc_write *a, const dc_write *b) {
    dc_value terms[2][DC_MOST_TERMS];
    int counts[] = {dc_terms_of(a, terms[0]), dc_terms_of(b, terms[1])};
    for (int i = 0; i < counts[0] && i < counts[1]; i++)
        dc_ask_values(search, terms[0][i], terms[1][i], UINT64_MAX);
}

static uint64_t distance(const dc_write *a, const dc_write *b) {
    dc_value terms[2][DC_MOST_TERMS];
    if (!dc_terms_of(a, terms[0]) || !dc_terms_of(b, terms[1]))
        return UINT64_MAX;
    return terms[0]->bits > terms[1]->bits ? terms[0]->bits - terms[1]->bits
                                           : terms[1]->bits - terms[0]->bits;
}

/* It is the same thread's, unless the work was dealt out anew: then it is that of nearly its value.
 */
static const dc_write *counterpart(const dc_write *write, const series *other) {
    const dc_write *nearest = NULL;
    const dc_write *own = NULL;
    uint64_t least = UINT64_MAX;
    for (const dc_write *w = other->at; w < other->at + other->count; w++) {
        if (!other->unmatched[w - other->at])
            continue;
        uint64_t apart = distance(write, w);
        own = !own && dc_same_thread(w->is.act, write->is.act) ? w : own;
        nearest = !nearest || apart < least ? w : nearest;
        least = apart < least ? apart : least;
    }
    return own && (least > CLOSE_IN_ULPS || distance(write, own) <= CLOSE_IN_ULPS) ? own : nearest;
}

static void try_terms(dc_search *search, const series s[2]) {
    const dc_write *odd[] = {first_unmatched(&s[0]), first_unmatched(&s[1])};
    if (odd[0] && odd[1])
        ask_terms(search, odd[0], counterpart(odd[0], &s[1]));
    dc_otherwise(search);
    search->needs_identity = odd[0] && odd[1];
    for (int side = 0; side < 2; side++)
        if (odd[side])
            dc_pursue_absence(search, side, odd[side]->is.act, s[!side].history->look.reader.trace);
    search->needs_identity = false;
    dc_otherwise(search);
}

/* Two threads' tickets say less than one thread's in both runs. */
static void look_as_one_thread(dc_history h[2]) {
    dc_act reader = h[0].look.reader;
    if (!reader.event || dc_site_of(reader)->role != SIM_ROLE_ATOMIC || h[0].seen == h[0].count ||
        h[0].writes[h[0].seen].is.act.event != reader.event)
        return;
    const dc_write *twin = twin_of(&h[0].writes[h[0].seen], &h[0], &h[1], -1);
    if (twin && twin->is.found != h[0].writes[h[0].seen].is.found) {
        h[1].look = dc_look_of(twin->is.act, h[1].look.address);
        h[1].seen = twin - h[1].writes;
    }
}

/* An update that counts in one run lies after the look in the other, or before the start. */
static void try_bounds(dc_search *search, const series s[2]) {
    dc_history h[] = {*s[0].history, *s[1].history};
    look_as_one_thread(h);
    for (int side = 0; side < 2; side++) {
        const dc_write *start = s[!side].history->writes + start_of(&s[!side]);
        for (int64_t i = h[side].seen - 1;
             i >= start_of(&s[side]) && i >= h[side].seen - MOST_WITNESSES; i--) {
            const dc_write *write = &h[side].writes[i];
            const dc_write *twin = twin_of(write, &h[side], &h[!side], -1);
            if (twin && twin >= h[!side].writes + h[!side].seen)
                dc_answer_overtaken(search, h, side, write, twin);
        }
        const dc_write *odd = first_unmatched(&s[side]);
        const dc_write *early = odd ? twin_of(odd, &h[side], &h[!side], -1) : NULL;
        if (!early || early >= start || dc_are_ordered(early->is.act, start[-1].is.act))
            continue;
        dc_clash clash = {DC_RACE_STORE_STORE, odd->in_floats, !side};
        clash.access[side] = odd->is;
        clash.access[!side] = early->is;
        clash.rival[!side] = start[-1].is;
        for (int64_t i = 0; i < start_of(&s[side]); i++)
            if (dc_site_of(h[side].writes[i].is.act)->id == dc_site_of(start[-1].is.act)->id)
                clash.rival[side] = h[side].writes[i].is;
        dc_answer_with(search, &clash);
    }
    dc_otherwise(search);
    /* With work dealt out, the update before may be by a thread that makes none in the other. */
    for (int side = 0; side < 2; side++)
        if (h[side].seen > h[!side].seen && sum_of_terms(&h[0]) == sum_of_terms(&h[1]))
            dc_answer_overtaken(search, h, side, &h[side].writes[h[side].seen - 1], NULL);
    dc_otherwise(search);
}

/* How many updates there are up to the last time that both had made the same, with one result. */
static int64_t last_agreement(const series s[2]) {
    int64_t agreed = 0;
    uint64_t balance = 0;
    for (int64_t i = 0; i < s[0].count && i < s[1].count; i++) {
        balance += s[0].at[i].terms - s[1].at[i].terms;
        agreed = !balance && s[0].at[i].is.value == s[1].at[i].is.value ? i + 1 : agreed;
    }
    return agreed;
}

static void try_lost_update(dc_search *search, const series s[2], int64_t from) {
    for (int64_t i = from; i < s[0].count || i < s[1].count; i++)
        for (int side = 0; side < 2; side++) {
            const dc_write *write = i < s[side].count ? &s[side].at[i] : NULL;
            if (!write || !write->is_stale)
                continue;
            const dc_history *other = s[!side].history;
            const dc_write *twins[] = {twin_of(write, s[side].history, other, 0),
                                       twin_of(write - 1, s[side].history, other, 0)};
            /* The same loss in both runs is not what parts them. */
            if (twins[0] && twins[0]->is_stale && twins[1] == twins[0] - 1 &&
                twins[0]->is.value == write->is.value)
                continue;
            dc_clash clash = {DC_RACE_LOST_UPDATE, write->in_floats, side};
            clash.access[side] = write->is;
            clash.rival[side] = write[-1].is;
            clash.load[side] = dc_touch_of(write->load, other->look.address);
            clash.rival[!side] = twins[1] && twins[1] != twins[0] ? twins[1]->is : (dc_touch){0};
            if (twins[0] && twins[0]->load.event) {
                clash.access[!side] = twins[0]->is;
                clash.load[!side] = dc_touch_of(twins[0]->load, other->look.address);
            }
            dc_answer_with(search, &clash);
            return;
        }
}

/* Adding a zero shows nothing. */
static const dc_write *next_change(const series *s, const dc_write *from) {
    while (from < s->at + s->count && from->is.found == from->is.value)
        from++;
    return from < s->at + s->count ? from : NULL;
}

static void try_order(dc_search *search, const series s[2], int64_t from) {
    const dc_write *first[] = {s[0].at + from, s[1].at + from};
    for (;; first[0]++, first[1]++) {
        for (int side = 0; side < 2; side++)
            if (!(first[side] = next_change(&s[side], first[side])))
                return;
        if (first[0]->terms != first[1]->terms)
            break;
    }
    const dc_write *second[2];
    bool is_forced = true;
    for (int side = 0; side < 2; side++) {
        const dc_history *own = s[side].history;
        second[side] = twin_of(first[!side], s[!side].history, own, first[side] - own->writes);
        if (!second[side])
            second[side] = twin_of(first[!side], s[!side].history, own, start_of(&s[side]));
        if (!second[side])
            return;
        /* The lanes of a warp retry their swaps in step, but any of them may win. */
        is_forced &= dc_are_ordered(first[side]->is.act, second[side]->is.act) &&
                     (!(dc_site_of(first[side]->is.act)->flags & SIM_SITE_SWAPS) ||
                      first[side]->is.act.lane == second[side]->is.act.lane);
    }
    /* One thread goes through a list whose order was decided before. */
    if (is_forced) {
        ask_terms(search, first[0], first[1]);
        return;
    }
    bool is_atomic = dc_site_of(first[0]->is.act)->role == SIM_ROLE_ATOMIC &&
                     dc_site_of(first[1]->is.act)->role == SIM_ROLE_ATOMIC;
    dc_answer_with(search,
                   &(dc_clash){is_atomic ? DC_RACE_ATOMIC_ORDER : DC_RACE_UPDATE_ORDER,
                               first[0]->in_floats, 0, .access = {first[0]->is, second[1]->is},
                               .rival = {second[0]->is, first[1]->is}});
}

static void pursue(dc_search *search, const dc_history h[2], const series s[2]) {
    bool are_matched = !first_unmatched(&s[0]) && !first_unmatched(&s[1]);
    int64_t agreed = last_agreement(s);
    bool same_in_all = sum_of_terms(&h[0]) == sum_of_terms(&h[1]);
    if (!are_matched && same_in_all)
        try_bounds(search, s);
    if (!agreed && starts_differ(s)) {
        dc_pursue_writers(search, h, (int64_t[]){start_of(&s[0]), start_of(&s[1])});
        dc_otherwise(search);
    }
    if (!are_matched)
        try_terms(search, s);
    if (!are_matched && !same_in_all)
        try_bounds(search, s);
    try_lost_update(search, s, agreed);
    dc_otherwise(search);
    if (are_matched)
        try_order(search, s, agreed);
    /* What looked like the terms was not all that went in, as when it passed through the stack. */
    dc_otherwise(search);
    if (s[0].count && s[1].count && agreed < s[0].count && agreed < s[1].count)
        dc_ask_values(search, dc_value_of(&s[0].at[agreed].is), dc_value_of(&s[1].at[agreed].is),
                      UINT64_MAX);
}

void dc_pursue_updates(dc_search *search, const dc_history h[2]) {
    series s[] = {series_of(&h[0]), series_of(&h[1])};
    if (match(&s[0], &s[1]) && match(&s[1], &s[0]))
        pursue(search, h, s);
    else
        search->failed = true;
    free(s[0].unmatched);
    free(s[1].unmatched);
}
