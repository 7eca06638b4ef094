#include "verifier/order/probe.h"

#include "verifier/base/clock.h"

#include <math.h>
#include <string.h>

/* With this many weights to choose from, a wrong set of terms rarely has the right total. */
enum { TELLING_WEIGHTS = 512 };

void *dc_probe_new(dc_probe *probe, int64_t count, size_t bytes) {
    void *memory = dc_pool_new(&probe->pool, (size_t)count * bytes);
    if (!memory)
        probe->halt = DC_HALT_MEMORY;
    return memory;
}

bool dc_probe_select(dc_probe *probe, int32_t count) {
    dc_pool_free(&probe->pool);
    probe->pool = (dc_pool){0};
    int64_t length = dc_group_terms(probe->problem, probe->view.group);
    int32_t *all = dc_probe_new(probe, count, sizeof *all);
    int64_t *places = dc_probe_new(probe, count, sizeof *places);
    probe->values = dc_probe_new(probe, count, sizeof *probe->values);
    probe->inside = dc_probe_new(probe, count, sizeof *probe->inside);
    probe->spare = dc_probe_new(probe, count, sizeof *probe->spare);
    if (!all || !places || probe->halt == DC_HALT_MEMORY)
        return false;
    for (int32_t term = 0; term < count; term++) {
        all[term] = term;
        places[term] = term * (length - 1) / (count - 1);
    }
    probe->all = (dc_terms){all, count};
    probe->places = places;
    return true;
}

dc_draw dc_probe_draw(dc_probe *probe) {
    return dc_random(probe->study->c->hash.low, 0x0bde, probe->draws++);
}

int64_t dc_probe_divisor(const dc_probe *probe) {
    const dc_problem *problem = probe->problem;
    return problem->reduce == DC_MEAN ? dc_group_terms(problem, probe->view.group) : 0;
}

static void put_terms(const dc_probe *probe, const dc_problem *problem) {
    int64_t group = probe->view.group;
    bool has_self = dc_group_has_self(problem, group);
    for (int32_t term = 0; term < probe->all.count; term++) {
        if (probe->values[term] == 0)
            continue;
        uint64_t bits = dc_encode(problem->dtype, probe->values[term]);
        int64_t place = probe->places[term] - has_self;
        if (place < 0)
            dc_put(&problem->initial, group, bits);
        else
            dc_put(&problem->values, dc_group_element(&problem->groups, group, place), bits);
    }
}

bool dc_probe_call(dc_probe *probe, uint64_t *bits) {
    dc_study *study = probe->study;
    if (!probe->halt &&
        (study->calls >= probe->last_call || dc_now() > probe->deadline || dc_study_is_late(study)))
        probe->halt = DC_HALT_SPENT;
    if (probe->halt)
        return false;
    dc_problem problem;
    dc_error unused;
    if (dc_problem_derive(probe->problem, &problem, &unused) != DC_OK) {
        probe->halt = DC_HALT_MEMORY;
    } else {
        put_terms(probe, &problem);
        const dc_array *out = study->last.outputs.items;
        if (dc_study_call(study, &problem, &probe->view.repetition) &&
            out->count > probe->view.group)
            *bits = dc_get(out, probe->view.group);
        else
            probe->halt = dc_study_is_late(study) ? DC_HALT_SPENT : DC_HALT_ENDED;
    }
    dc_problem_free(&problem);
    return !probe->halt;
}

/* The result of a call in units, or -1 if it is no count up to `most`. */
static int64_t count_units(dc_probe *probe, int64_t most) {
    uint64_t bits;
    if (!dc_probe_call(probe, &bits))
        return -1;
    int64_t divisor = dc_probe_divisor(probe);
    long double units = dc_decode(probe->problem->dtype, bits) / probe->unit;
    if (divisor)
        units = roundl(units * divisor);
    return units >= 0 && units <= most && units == floorl(units) ? (int64_t)units : -1;
}

static bool is_huge(const dc_probe *probe, int32_t term) {
    return fabs(probe->values[term]) >= probe->huge / 4;
}

static void clear_small(dc_probe *probe, dc_terms terms) {
    for (int32_t i = 0; i < terms.count; i++)
        if (!is_huge(probe, terms.at[i]))
            probe->values[terms.at[i]] = 0;
}

static void clear(dc_probe *probe) {
    memset(probe->values, 0, sizeof *probe->values * (size_t)probe->all.count);
}

static int64_t weight_of(const dc_probe *probe, dc_terms terms, int32_t i) {
    int64_t choices = probe->capacity / terms.count;
    uint64_t mixed = (uint64_t)(terms.at[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    if (is_huge(probe, terms.at[i]))
        return 0;
    return choices > 1 ? 1 + dc_below(mixed >> 8, choices) : 1;
}

static int64_t total_weight(const dc_probe *probe, dc_terms terms) {
    int64_t total = 0;
    for (int32_t i = 0; i < terms.count; i++)
        total += weight_of(probe, terms, i);
    return total;
}

/* The weight that is absorbed, or -1. It takes several calls if one result cannot count it. */
static int64_t weigh(dc_probe *probe, dc_terms terms) {
    int64_t lost = 0;
    for (int32_t from = 0, end = 0; from < terms.count; from = end) {
        int64_t put = 0;
        for (; end < terms.count && end - from < probe->capacity; end++) {
            int64_t weight = weight_of(probe, terms, end);
            if (weight)
                probe->values[terms.at[end]] = (double)weight * probe->unit;
            put += weight;
        }
        int64_t kept = put ? count_units(probe, put) : 0;
        clear_small(probe, dc_terms_between(terms, from, end));
        if (kept < 0)
            return -1;
        lost += put - kept;
    }
    return lost;
}

/* The scale that suits the data type together with an accumulator of `type`. */
static bool set_scale(dc_probe *probe, dc_dtype type) {
    const dc_type *data = &dc_types[probe->problem->dtype], *narrow = &dc_types[type];
    int precision = narrow->precision < data->precision ? narrow->precision : data->precision;
    int64_t divisor = dc_probe_divisor(probe);
    bool is_short = type == DC_F16 || probe->problem->dtype == DC_F16;
    /* Two roundings of a mean must leave its count readable. */
    probe->capacity = INT64_C(1) << (precision - (divisor ? 3 : 0));
    probe->huge = ldexp(1, is_short ? 15 : narrow->emax - 8);
    probe->unit = ldexp(1, is_short ? -24 : narrow->emin + 48);
    if (divisor && probe->problem->dtype == DC_F16) {
        probe->unit = ldexp(1, ilogb((double)divisor) - 22);
        /* In f32, a quarter of the huge value absorbs up to 2^-12. */
        probe->capacity = (int64_t)fmin((double)probe->capacity, 0x1p-12 / probe->unit);
    }
    return probe->capacity > 1;
}

bool dc_probe_calibrate(dc_probe *probe) {
    dc_dtype dtype = probe->problem->dtype;
    const dc_dtype types[] = {dtype, DC_F32, DC_BF16, DC_F16};
    for (int i = 0; i < DC_COUNT(types); i++) {
        if (i > 0 && (types[i] == dtype || (types[i] == DC_F32 && dtype != DC_F64)))
            continue;
        if (!set_scale(probe, types[i]) || weigh(probe, probe->all) != 0)
            continue;
        /* The weights seldom fill the result, which a narrow accumulator could then get by with. */
        probe->values[0] = (double)(probe->capacity - 2) * probe->unit;
        probe->values[probe->all.count - 1] = probe->unit;
        bool counts = count_units(probe, probe->capacity) == probe->capacity - 1;
        clear(probe);
        if (counts)
            return true;
    }
    return false;
}

void dc_set_pair(dc_probe *probe, int32_t a, int32_t b) {
    probe->values[a] = probe->huge;
    probe->values[b] = -probe->huge;
}

/* One term against several, so that only all of them together cancel. Between them, the second
 * and the last term span the usual subtrees, whether those are stretches or lanes. */
void dc_set_spread(dc_probe *probe, dc_terms among) {
    int32_t last = among.count - 1;
    const int32_t others[] = {last, 1, last / 2 + 1, last / 3 + 1};
    int count = among.count >= 8 ? 4 : among.count >= 3 ? 2 : 1;
    probe->values[among.at[0]] = probe->huge;
    for (int i = 0; i < count; i++)
        probe->values[among.at[others[i]]] -= probe->huge / count;
}

static bool weights_tell(const dc_probe *probe, dc_terms terms) {
    return probe->capacity / terms.count >= TELLING_WEIGHTS;
}

int32_t dc_absorbed_stretch(dc_probe *probe, dc_terms terms, int32_t from) {
    int64_t lost = weigh(probe, terms);
    int32_t end = from, least = terms.count;
    while (least > from && !is_huge(probe, terms.at[least - 1]))
        least--;
    while (end < terms.count && (lost > 0 || end < least))
        lost -= weight_of(probe, terms, end++);
    dc_terms stretch = dc_terms_between(terms, from, end);
    bool found = lost == 0 && (weights_tell(probe, terms) ||
                               weigh(probe, stretch) == total_weight(probe, stretch));
    clear(probe);
    return found ? end : 0;
}

static dc_terms gather(dc_probe *probe, dc_terms terms, bool inside) {
    dc_terms some = {probe->spare, 0};
    for (int32_t i = 0; i < terms.count; i++)
        if (probe->inside[i] == inside)
            probe->spare[some.count++] = terms.at[i];
    return some;
}

bool dc_absorbs_inside(dc_probe *probe, dc_terms terms) {
    bool holds;
    if (weights_tell(probe, terms)) {
        int64_t expected = 0;
        for (int32_t i = 0; i < terms.count; i++)
            expected += probe->inside[i] ? weight_of(probe, terms, i) : 0;
        holds = weigh(probe, terms) == expected;
    } else {
        holds = weigh(probe, gather(probe, terms, false)) == 0;
        dc_terms inside = gather(probe, terms, true);
        holds = holds && weigh(probe, inside) == total_weight(probe, inside);
    }
    clear(probe);
    return holds;
}

/* Each term gets one bit of the result. */
int32_t dc_mark_absorbed(dc_probe *probe, dc_terms terms) {
    int32_t absorbed = 0;
    for (int32_t from = 0, end = 0; from < terms.count && !probe->halt; from = end) {
        int64_t bit = 1;
        for (; end < terms.count && bit < probe->capacity; end++, bit *= 2)
            if (!is_huge(probe, terms.at[end]))
                probe->values[terms.at[end]] = (double)bit * probe->unit;
        int64_t kept = count_units(probe, bit - 1);
        if (kept < 0 && !probe->halt)
            probe->halt = DC_HALT_ERRATIC;
        for (int32_t i = from; i < end; i++) {
            probe->inside[i] = is_huge(probe, terms.at[i]) || !((uint64_t)kept >> (i - from) & 1);
            absorbed += probe->inside[i];
        }
        clear_small(probe, dc_terms_between(terms, from, end));
    }
    clear(probe);
    return absorbed;
}

/* Takes the largest subtrees of up to `most` terms, and puts a pair across the root of every other
 * one. The terms of those between them show whether a pair absorbs too much. */
static bool largest_hold(dc_probe *probe, const dc_nodes *nodes, double most, int parity) {
    bool any = false;
    memset(probe->inside, 0, (size_t)nodes->terms);
    for (int32_t start = 0, count = 0; start < nodes->terms;) {
        const dc_node *node = &nodes->at[nodes->leaves[start]];
        for (const dc_node *up = node; up->size <= most; up = &nodes->at[up->parent])
            node = up->partial ? node : up;
        start += node->size;
        if (node->size == 1 || count++ % 2 != parity)
            continue;
        const dc_node *a = &nodes->at[node->kids[0]], *b = &nodes->at[node->kids[1]];
        dc_draw draw = dc_probe_draw(probe);
        dc_set_pair(probe, nodes->leaves[a->start + dc_below(draw.word[0], a->size)],
                    nodes->leaves[b->start + dc_below(draw.word[1], b->size)]);
        for (int32_t i = 0; i < node->size; i++)
            probe->inside[nodes->leaves[node->start + i]] = true;
        any = true;
    }
    return !any || dc_absorbs_inside(probe, probe->all);
}

bool dc_subtrees_hold(dc_probe *probe, const dc_nodes *nodes, int levels) {
    for (int level = 0; level < levels; level++) {
        double most = pow(nodes->terms - 1, 1 - (level + 0.5) / (levels + 0.5));
        if (!largest_hold(probe, nodes, most, 0) || !largest_hold(probe, nodes, most, 1))
            return false;
    }
    return true;
}
