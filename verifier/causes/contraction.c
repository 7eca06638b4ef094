/* Reproduces a stencil's bits in the usual forms, with and without fused multiply-adds. */
#include "verifier/causes/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TAPS = 128, MOST_CELL_STEPS = 1 << 20 };

typedef enum order { ROWS, ROWS_BACKWARDS, SLOW_AXIS_FIRST, FAST_AXIS_FIRST, ORDERS } order;

/* Of w0 u0 + w1 u1, a compiler may fuse either product. */
typedef enum fusion { UNFUSED, FUSED, FUSED_FROM_FIRST, FUSIONS } fusion;

typedef struct form {
    const dc_grid *grid;
    dc_dtype dtype;
    bool factored; /* cells of one weight are added before they are multiplied */
    const dc_tap *taps[MOST_TAPS];
} form;

/* Below the centre before above it, or with `upper_first` the other way. */
static int64_t place_of(const dc_tap *tap, order o, bool upper_first) {
    int64_t axis = 0;
    while (axis + 1 < DC_AXES && !tap->offset[axis])
        axis++;
    int64_t offset = tap->offset[axis];
    return (o == SLOW_AXIS_FIRST ? axis : DC_AXES - axis) * 4 * MOST_TAPS + 2 * llabs(offset) +
           ((offset > 0) != upper_first);
}

/* `centre` is -1 to put that first, 1 to put it last, and 0 to leave it in its place. */
static void arrange(form *f, order o, bool upper_first, int centre) {
    int64_t keys[MOST_TAPS];
    for (int64_t i = 0; i < f->grid->tap_count; i++) {
        const dc_tap *tap = &f->grid->taps[i];
        int64_t key = o == ROWS ? i : o == ROWS_BACKWARDS ? -i : place_of(tap, o, upper_first);
        int64_t at = i;
        key = centre && dc_is_centre(tap) ? centre * INT64_MAX : key;
        for (; at > 0 && keys[at - 1] > key; at--) {
            keys[at] = keys[at - 1];
            f->taps[at] = f->taps[at - 1];
        }
        keys[at] = key;
        f->taps[at] = tap;
    }
}

/* A sum or product of two floats, rounded first to a double, still rounds rightly to a float. */
static double rounded(const form *f, double value) {
    return f->dtype == DC_F32 ? (float)value : value;
}

static double fused(const form *f, double a, double b, double c) {
    return f->dtype == DC_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static double emulate(const form *f, fusion how, const dc_array *field, int64_t cell) {
    dc_point3 point = dc_grid_point(f->grid, cell);
    double weights[MOST_TAPS];
    double values[MOST_TAPS];
    int terms = 0;
    if (dc_in_rim(f->grid, point))
        return dc_cell(field, cell);
    for (int64_t i = 0; i < f->grid->tap_count; i++) {
        int64_t other = dc_grid_neighbour(f->grid, point, f->taps[i]->offset);
        double value = other < 0 ? 0 : dc_cell(field, other);
        int term = f->factored ? 0 : terms;
        while (term < terms && weights[term] != f->taps[i]->weight)
            term++;
        weights[term] = f->taps[i]->weight;
        values[term] = term < terms ? rounded(f, values[term] + value) : value;
        terms += term == terms;
    }
    double sum = 0;
    for (int i = 0; i < terms; i++) {
        int term = how == FUSED_FROM_FIRST && i < 2 && terms > 1 ? 1 - i : i;
        double product = rounded(f, weights[term] * values[term]);
        sum = !i               ? product
              : how == UNFUSED ? rounded(f, sum + product)
                               : fused(f, weights[term], values[term], sum);
    }
    return sum;
}

typedef struct pair_of_fields {
    const dc_array *start, *a, *b;
    int64_t steps;
    int count;
    int64_t cells[DC_SAMPLED];
    dc_arrays room; /* two fields, for the steps before the last */
} pair_of_fields;

static void emulate_sample(const form *f, fusion how, pair_of_fields *p, uint64_t *bits) {
    const dc_array *field = p->start;
    for (int64_t step = 1; step < p->steps; step++) {
        const dc_array *next = &p->room.items[step % 2];
        for (int64_t cell = 0; cell < field->count; cell++)
            dc_put(next, cell, dc_encode(f->dtype, emulate(f, how, field, cell)));
        field = next;
    }
    for (int i = 0; i < p->count; i++)
        bits[i] = dc_encode(f->dtype, emulate(f, how, field, p->cells[i]));
}

/* Cell by cell, since a kernel's vector loop may fuse where its remainder does not. */
static bool explains(const form *f, pair_of_fields *p) {
    uint64_t bits[DC_SAMPLED];
    uint64_t wanted[DC_SAMPLED];
    emulate_sample(f, UNFUSED, p, bits);
    for (int i = 0; i < p->count; i++) {
        uint64_t a = dc_get(p->a, p->cells[i]);
        uint64_t b = dc_get(p->b, p->cells[i]);
        if (bits[i] != a && bits[i] != b)
            return false;
        wanted[i] = bits[i] == a ? b : a;
    }
    for (fusion how = FUSED; how < FUSIONS; how++) {
        emulate_sample(f, how, p, bits);
        if (memcmp(bits, wanted, sizeof *bits * (size_t)p->count) == 0)
            return true;
    }
    return false;
}

bool dc_contraction_explains(const dc_grid *grid, const dc_array *start, int64_t steps,
                             const dc_array *a, const dc_array *b, const uint8_t *marks,
                             int64_t marked) {
    /* Of so many forms, one fits a few cells by luck. */
    if (!start || grid->is_wave || grid->tap_count > MOST_TAPS || marked < 12 ||
        (steps > 1 && (double)steps * (double)grid->cells > MOST_CELL_STEPS))
        return false;
    pair_of_fields p = {start, a, b, steps};
    dc_array spare = *start;
    dc_error error;
    spare.name = "a spare field";
    p.count = dc_sample_cells(marks, grid->cells, marked, p.cells);
    bool has_room = steps == 1 || (dc_arrays_make(&p.room, start, NULL, &error) == DC_OK &&
                                   dc_arrays_make(&p.room, &spare, NULL, &error) == DC_OK);
    bool found = false;
    for (int choice = 0; has_room && !found && choice < 2 * ORDERS * 2 * 3; choice++) {
        form f = {grid, start->dtype, choice % 2};
        order o = (order)(choice / 2 % ORDERS);
        bool upper_first = choice / 2 / ORDERS % 2;
        int centre = choice / 2 / ORDERS / 2 - 1;
        if (o < SLOW_AXIS_FIRST ? upper_first : !centre)
            continue;
        arrange(&f, o, upper_first, centre);
        found = explains(&f, &p);
    }
    dc_arrays_free(&p.room);
    return found;
}
