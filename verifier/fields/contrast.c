#include "verifier/fields/contrast.h"

#include "verifier/fields/spans.h"

#include <math.h>
#include <string.h>

const char *const dc_contrast_names[] = {"drift", "error", "variation"};

enum { FIELD, REFERENCE, DIFFERENCE, SUMS };

typedef struct measuring {
    const dc_grid_oracle *oracle;
    dc_norm_sums *sums[SUMS];
    double high[SUMS][DC_STRETCH], low[SUMS][DC_STRETCH];
    bool overflows;
    const dc_trajectory *t;
    const dc_array *output;
    dc_mapping *mapping; /* or NULL */
} measuring;

static void start(measuring *m) {
    for (int i = 0; i < SUMS; i++)
        m->sums[i] = m->oracle->norms_open();
}

static bool is_started(const measuring *m) {
    return m->sums[FIELD] && m->sums[REFERENCE] && m->sums[DIFFERENCE];
}

/* The difference is exact where the low parts are 0, or are those of integers. */
static void add(measuring *m, int64_t begin, int count) {
    double errors[DC_STRETCH];
    for (int i = 0; i < count; i++) {
        double a = m->high[FIELD][i];
        double b = -m->high[REFERENCE][i];
        double sum = a + b;
        double part = sum - a;
        double rest = (a - (sum - part)) + (b - part) + (m->low[FIELD][i] - m->low[REFERENCE][i]);
        m->high[DIFFERENCE][i] = sum + rest;
        m->low[DIFFERENCE][i] = rest - (m->high[DIFFERENCE][i] - sum);
        errors[i] = m->high[DIFFERENCE][i];
        if (isfinite(m->low[DIFFERENCE][i]))
            continue;
        bool are_finite = isfinite(a) && isfinite(b);
        errors[i] = a == -b || (isnan(a) && isnan(b)) ? 0 : INFINITY;
        m->overflows |= are_finite || (m->t && isfinite(b));
        for (int which = are_finite ? DIFFERENCE : FIELD; which < SUMS; which++)
            m->high[which][i] = 0;
    }
    for (int which = 0; which < SUMS; which++)
        m->oracle->norms_add(m->sums[which], m->high[which], m->low[which], count);
    if (m->mapping)
        dc_mapping_add(m->mapping, begin, errors, count);
}

static dc_field_norms finish(measuring *m) {
    dc_field_norms norms = {m->oracle->norms_close(m->sums[FIELD]),
                            m->oracle->norms_close(m->sums[REFERENCE]),
                            m->oracle->norms_close(m->sums[DIFFERENCE])};
    if (m->overflows)
        norms.difference = (dc_norms){INFINITY, INFINITY, INFINITY};
    return norms;
}

static void take(measuring *m, int which, const dc_array *array, int64_t begin, int count) {
    bool is_native = array->dtype == DC_F32 || array->dtype == DC_F64;
    memset(m->low[which], 0, sizeof(double) * (size_t)count);
    for (int i = 0; is_native && i < count; i++)
        m->high[which][i] = dc_cell(array, begin + i);
    for (int i = 0; !is_native && i < count; i++) {
        long double value = dc_decode(array->dtype, dc_get(array, begin + i));
        m->high[which][i] = (double)value;
        m->low[which][i] = (double)(value - m->high[which][i]);
    }
}

static dc_field_norms measure_arrays(const dc_grid_oracle *oracle, const dc_array *field,
                                     const dc_array *reference, dc_mapping *mapping) {
    measuring m = {.oracle = oracle, .mapping = mapping};
    start(&m);
    for (int64_t begin = 0; is_started(&m) && begin < field->count; begin += DC_STRETCH) {
        int count = field->count - begin < DC_STRETCH ? (int)(field->count - begin) : DC_STRETCH;
        take(&m, FIELD, field, begin, count);
        take(&m, REFERENCE, reference, begin, count);
        add(&m, begin, count);
    }
    return finish(&m);
}

dc_status dc_check_norms(const dc_field_norms *norms, dc_error *error) {
    return isnan(norms->field.l1 + norms->reference.l1 + norms->difference.l1) ? DC_NO_MEMORY(error)
                                                                               : DC_OK;
}

dc_field_norms dc_norms_between(const dc_grid_oracle *oracle, const dc_array *field,
                                const dc_array *reference) {
    return measure_arrays(oracle, field, reference, NULL);
}

void dc_contrast_fields(const dc_trajectory *t, const dc_array *field, const dc_array *reference,
                        const uint8_t *marks, dc_contrast *contrast) {
    dc_mapping mapping;
    dc_mapping_start(&mapping, &t->problem->grid, marks);
    contrast->norms = measure_arrays(t->oracle, field, reference, &mapping);
    dc_mapping_finish(&mapping, &contrast->map);
}

static void measure_span(void *user, dc_stretch *s, bool in_rim) {
    measuring *m = user;
    size_t bytes = sizeof(double) * (size_t)s->count;
    if (!is_started(m))
        return;
    dc_trajectory_read(m->t, in_rim || strcmp(m->output->name, "out") != 0, s);
    take(m, FIELD, m->output, s->begin, s->count);
    if (s->is_zero && !m->mapping->marks &&
        memcmp((char *)m->high[FIELD], (char *)s->high, bytes) == 0)
        return;
    memcpy(m->high[REFERENCE], s->high, bytes);
    memcpy(m->low[REFERENCE], s->low, bytes);
    add(m, s->begin, s->count);
}

/* Where a thread had no memory for a sum, the total has none either. */
static void merge(measuring *total, measuring *part) {
    for (int i = 0; i < SUMS; i++) {
        if (total->sums[i] && is_started(part)) {
            total->oracle->norms_merge(total->sums[i], part->sums[i]);
            continue;
        }
        total->oracle->norms_close(part->sums[i]);
        total->oracle->norms_close(total->sums[i]);
        total->sums[i] = NULL;
    }
    total->overflows |= part->overflows;
    dc_mapping_merge(total->mapping, part->mapping);
}

void dc_contrast_exact(const dc_trajectory *t, const dc_array *output, const uint8_t *marks,
                       dc_contrast *contrast) {
    const dc_grid *grid = &t->problem->grid;
    dc_mapping mapping;
    measuring total = {.oracle = t->oracle, .mapping = &mapping};
    dc_mapping_start(&mapping, grid, marks);
    start(&total);
#pragma omp parallel num_threads(dc_grid_threads(grid))
    {
        dc_mapping own;
        measuring part = {.oracle = t->oracle, .t = t, .output = output, .mapping = &own};
        dc_mapping_start(&own, grid, marks);
        start(&part);
        dc_each_span(grid, measure_span, &part);
#pragma omp critical(dc_contrast)
        merge(&total, &part);
    }
    contrast->norms = finish(&total);
    dc_mapping_finish(&mapping, &contrast->map);
}

void dc_mark_differences(const dc_array *a, const dc_array *b, uint8_t *marks) {
    for (int64_t i = 0; i < a->count; i++)
        marks[i] = !dc_same_bits(a->dtype, dc_get(a, i), dc_get(b, i));
}

bool dc_flushing_explains(const dc_array *a, const dc_array *b, const uint8_t *marks) {
    dc_dtype dtype = a->dtype;
    long double most = dc_power_of_two(dc_types[dtype].emin + (dtype == DC_F16 ? 1 : 12));
    bool subnormal[2] = {false, false};
    for (int64_t i = 0; i < a->count; i++) {
        if (!marks[i])
            continue;
        if (!(fabsl(dc_decode(dtype, dc_get(a, i)) - dc_decode(dtype, dc_get(b, i))) <= most))
            return false;
        subnormal[0] |= dc_is_subnormal(dtype, dc_get(a, i));
        subnormal[1] |= dc_is_subnormal(dtype, dc_get(b, i));
    }
    return subnormal[0] != subnormal[1];
}
