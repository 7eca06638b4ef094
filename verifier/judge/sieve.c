#include "verifier/judge/sieve.h"

#include <stdlib.h>
#include <string.h>

void dc_sieve_open(dc_sieve *sieve, const dc_subject *subject, const dc_contract *contract) {
    const dc_problem *problem = &subject->problem;
    dc_dtype dtype = problem->dtype;
    bool is_float = dc_types[dtype].is_float;
    *sieve = (dc_sieve){
        .subject = subject,
        /* An accumulator that cannot hold a term has a bound even for one. */
        .sifts = subject->oracle->authority && !subject->kept && !problem->groups.pes.count &&
                 problem->values.count && (!is_float || dc_holds(contract->accumulator, dtype)),
        .empty = problem->groups.zero_when_empty ? 0 : dc_identity(dtype, problem->reduce),
        .magnitude = is_float ? dc_sign_bit(dtype) - 1 : UINT64_MAX,
        .lowest = is_float ? dc_smallest_normal(dtype) : 1,
        .highest = is_float ? dc_infinity(dtype) - 1 : UINT64_MAX};
    if (sieve->sifts && contract->of_control && subject->oracle->answer_row) {
        sieve->row = dc_vector("out", dtype, dc_row_groups(problem));
        sieve->row.data = malloc(dc_array_bytes(&sieve->row));
    }
}

void dc_sieve_close(dc_sieve *sieve) {
    free(sieve->row.data);
    sieve->row.data = NULL;
}

static inline uint64_t element(const void *data, int bytes, int64_t i) {
    return bytes == 2   ? ((const uint16_t *)data)[i]
           : bytes == 4 ? ((const uint32_t *)data)[i]
                        : ((const uint64_t *)data)[i];
}

/* Without a branch, since lengths follow no pattern: an empty group looks at another's term.
 * `answers` are those of these groups, or NULL. */
static inline __attribute__((always_inline)) void sort_out(const dc_sieve *sieve, int bytes,
                                                           const void *given, const void *answers,
                                                           int64_t first, int64_t count,
                                                           uint8_t *restrict kinds) {
    const dc_problem *problem = &sieve->subject->problem;
    const dc_groups *groups = &problem->groups;
    const uint32_t *begins = (const uint32_t *)groups->begin.data + first;
    const uint32_t *ends = (const uint32_t *)groups->end.data + first;
    const uint32_t *order = groups->order.data;
    for (int64_t i = 0; i < count; i++) {
        uint32_t terms = ends[i] - begins[i];
        uint32_t at = begins[i] < problem->values.count ? begins[i] : 0;
        uint64_t bits = element(given, bytes, i);
        uint64_t right = answers ? element(answers, bytes, i)
                                 : element(problem->values.data, bytes, order ? order[at] : at);
        bool is_normal =
            (bits & sieve->magnitude) - sieve->lowest <= sieve->highest - sieve->lowest;
        bool is_exact = (answers ? terms > 0 : terms == 1) & (bits == right) & is_normal;
        kinds[i] = (uint8_t)(((terms == 0) & (bits == sieve->empty)) * DC_PLAINLY_EMPTY +
                             is_exact * DC_PLAINLY_EXACT);
    }
}

/* With `initial` no group is empty. Rare problems, those of 2^32 values, come here too. */
static void sort_out_slowly(const dc_sieve *sieve, const dc_array *out, int64_t first,
                            int64_t count, uint8_t *kinds) {
    const dc_problem *problem = &sieve->subject->problem;
    for (int64_t i = 0; i < count; i++) {
        int64_t terms = dc_group_terms(problem, first + i);
        uint64_t bits = dc_get(out, first + i);
        bool is_exact = terms == 1 && bits == dc_group_term(problem, first + i, 0) &&
                        (bits & sieve->magnitude) - sieve->lowest <= sieve->highest - sieve->lowest;
        kinds[i] = is_exact                         ? DC_PLAINLY_EXACT
                   : !terms && bits == sieve->empty ? DC_PLAINLY_EMPTY
                                                    : DC_NOT_PLAIN;
    }
}

int64_t dc_sift(dc_sieve *sieve, const dc_array *out, int64_t first, uint8_t kinds[DC_SIFTED]) {
    const dc_problem *problem = &sieve->subject->problem;
    int64_t count = out->count - first < DC_SIFTED ? out->count - first : DC_SIFTED;
    int64_t in_row = sieve->row.data ? first % sieve->row.count : -1;
    int bytes = dc_types[out->dtype].bytes;
    if (!sieve->sifts) {
        memset(kinds, DC_NOT_PLAIN, (size_t)count);
        return count;
    }
    if (problem->initial.data || problem->groups.begin.wide) {
        sort_out_slowly(sieve, out, first, count, kinds);
        return count;
    }
    if (in_row == 0 &&
        !sieve->subject->oracle->answer_row(problem, first / sieve->row.count, sieve->row.data))
        dc_sieve_close(sieve);
    if (sieve->row.data && count > sieve->row.count - in_row)
        count = sieve->row.count - in_row;

    const char *given = (const char *)out->data + first * bytes;
    const char *answers = sieve->row.data ? (const char *)sieve->row.data + in_row * bytes : NULL;
    if (bytes == 4 && answers)
        sort_out(sieve, 4, given, answers, first, count, kinds);
    else if (bytes == 4)
        sort_out(sieve, 4, given, NULL, first, count, kinds);
    else
        sort_out(sieve, bytes, given, answers, first, count, kinds);
    return count;
}
