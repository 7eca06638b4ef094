/* Batch invariance: a row keeps its bits whatever rows come with it. */
#include "verifier/repeat/inquiry.h"

#include <detcheck/base/random.h>

#include <inttypes.h>

/* A kernel may change its method above the user's batch size too, so rows are also repeated: to
 * twice their number, and on to LARGE_BATCH while the inputs stay this small. */
enum { LARGE_BATCH = 257, SMALL_INPUT_BYTES = 32 << 20, ROWS_ALONE = 16, CONFIRMATIONS = 8 };

typedef struct batches {
    dc_inquiry *inquiry;
    dc_row_layout layout;
    dc_pick pick;    /* with room for `most` */
    dc_subject part; /* the pick's problem */
    int64_t most;
    dc_slicing outputs[DC_MAX_ARRAYS];
    bool sliced;                                     /* those are known */
    int64_t sizes, smallest, largest, alone, orders; /* of the picks that were compared */
    char refusal[200];
} batches;

static dc_finding *invariant(const batches *b) {
    return &b->inquiry->result->findings[DC_CHECK_INVARIANT];
}

/* A lone row often comes without its axis, as from NumPy's squeeze(). */
static bool follows_batch(const batches *b, const dc_array *whole, const dc_array *part, int axis) {
    if (whole->shape[axis] != b->layout.count)
        return false;
    if (part->rank == whole->rank)
        return part->shape[axis] == b->pick.count;
    return b->pick.count == 1 && part->count * b->layout.count == whole->count;
}

/* An output of `custom` has the rows along the axis that follows their number. */
static void slice_outputs(batches *b) {
    const dc_inquiry *inquiry = b->inquiry;
    for (int o = 0; o < inquiry->reference.count; o++) {
        const dc_array *whole = &inquiry->reference.items[o];
        const dc_array *part = dc_arrays_find(&inquiry->last.outputs, whole->name);
        int stated = dc_batching_axis(&inquiry->c->batching, whole);
        int found = 0;
        for (int axis = 0; part && axis < whole->rank; axis++)
            if (follows_batch(b, whole, part, axis) && (stated == DC_NO_AXIS || stated == axis)) {
                b->outputs[o].axis = axis;
                found++;
            }
        if (found == 1)
            continue;
        b->outputs[o].axis = DC_NO_AXIS;
        dc_inquiry_note(b->inquiry, "`%s` was not compared between batches: %s", whole->name,
                        found ? "several of its axes follow the batch; name one with --batch"
                              : "it has no axis that follows the batch");
    }
    b->sliced = true;
}

/* Whether both problems keep their bits, so that a difference between them is the batch's. */
static bool both_repeat(dc_inquiry *inquiry, const dc_trial *trial, dc_repetition repetition,
                        dc_hash of_trial) {
    const dc_trial trials[] = {*trial, dc_own_trial(inquiry)};
    const dc_hash first[] = {of_trial, inquiry->result->patterns[0].hash};
    for (int round = 0; round < CONFIRMATIONS; round++) {
        repetition.seed = dc_inquiry_repetition(inquiry, 0, round + 1).seed;
        if (!dc_inquiry_execute(inquiry, &trials[round % 2], &repetition) ||
            dc_hash_equal(dc_inquiry_hash(inquiry), first[round % 2]))
            continue;
        dc_finding *finding =
            dc_inquiry_violate(inquiry, DC_CHECK_REPEATABLE, &trials[round % 2], &repetition);
        if (finding)
            dc_print(finding->detail, sizeof finding->detail,
                     "one batch gave two patterns while batches were compared");
        return false;
    }
    return true;
}

static void describe_difference(const batches *b, int output, const dc_array *expected,
                                const dc_array *got, int64_t first, dc_finding *finding) {
    const dc_inquiry *inquiry = b->inquiry;
    const dc_array *whole = &inquiry->reference.items[output];
    int64_t original;
    int64_t place = dc_row_of(whole, expected, b->outputs[output], &b->pick, first, &original);
    uint64_t bits = dc_get(got, first);
    double ulps = dc_ulps_apart(got->dtype, bits, dc_get(expected, first));
    finding->witness = dc_witness_of(inquiry->subject, &inquiry->c->contract, whole, original);
    dc_print(finding->detail, sizeof finding->detail,
             "row %" PRId64 " of %" PRId64 " gives %s, but %s ", b->pick.rows[place],
             b->layout.count, dc_bits_text(got->dtype, dc_get(expected, first)).text,
             dc_bits_text(got->dtype, bits).text);
    if (b->pick.count == 1)
        dc_append(finding->detail, sizeof finding->detail, "", "alone");
    else
        dc_append(finding->detail, sizeof finding->detail, "", "as row %" PRId64 " of %" PRId64,
                  place, b->pick.count);
    if (ulps > 0)
        dc_append(finding->detail, sizeof finding->detail, ", ", "%.4g ulp apart", ulps);
}

/* Returns whether one output of the last call has the bits that its rows have in the whole batch.
 */
static bool compare_output(batches *b, int output, const dc_trial *trial,
                           const dc_repetition *repetition) {
    dc_inquiry *inquiry = b->inquiry;
    const dc_array *whole = &inquiry->reference.items[output];
    const dc_array *got = dc_arrays_find(&inquiry->last.outputs, whole->name);
    dc_arrays gathered = {0};
    if (!dc_inquiry_ok(inquiry, dc_gather_rows(whole, b->outputs[output], &b->pick, &gathered,
                                               &inquiry->error)))
        return false;
    const dc_array *expected = gathered.items;
    bool fits = got && got->dtype == expected->dtype && got->count == expected->count;
    int64_t i = 0;
    while (fits && i < got->count && dc_same_bits(got->dtype, dc_get(got, i), dc_get(expected, i)))
        i++;
    bool same = fits && i == got->count;
    dc_finding *finding =
        same ? NULL : dc_inquiry_violate(inquiry, DC_CHECK_INVARIANT, trial, repetition);
    if (finding && fits)
        describe_difference(b, output, expected, got, i, finding);
    else if (finding)
        dc_print(finding->detail, sizeof finding->detail,
                 "%s should have the type %s and the shape %s in this batch", whole->name,
                 dc_dtype_names[expected->dtype], dc_array_shape_text(expected).text);
    dc_arrays_free(&gathered);
    return same;
}

/* Only the exact result tells poison from a right value with the same bits. */
static void find_unwritten(batches *b, const dc_trial *trial, const dc_repetition *repetition) {
    dc_inquiry *inquiry = b->inquiry;
    if (inquiry->executor->guards &&
        dc_inquiry_ok(inquiry,
                      dc_subject_solve(&b->part, inquiry->subject->oracle, &inquiry->error)))
        dc_inquiry_find_unwritten(inquiry, trial, repetition);
}

/* Returns whether any output was compared. */
static bool compare_outputs(batches *b, const dc_trial *trial, const dc_repetition *repetition) {
    dc_inquiry *inquiry = b->inquiry;
    bool compared = false;
    if (!b->sliced && b->pick.count != b->layout.count)
        slice_outputs(b);
    for (int o = 0; b->sliced && o < inquiry->reference.count; o++) {
        if (b->outputs[o].axis == DC_NO_AXIS)
            continue;
        compared |= inquiry->reference.items[o].count > 0;
        if (compare_output(b, o, trial, repetition))
            continue;
        dc_hash hash = dc_inquiry_hash(inquiry);
        const dc_finding *memory = &inquiry->result->findings[DC_CHECK_MEMORY];
        find_unwritten(b, trial, repetition);
        invariant(b)->diagnosis =
            memory->diagnosis.cause == DC_CAUSE_UNWRITTEN_OUTPUT ? memory->diagnosis
            : !both_repeat(inquiry, trial, *repetition, hash)
                ? dc_diagnosed(DC_CAUSE_UNKNOWN, "the bits also vary within one batch")
            : b->pick.count == b->layout.count
                ? dc_diagnosed(DC_CAUSE_POSITION, "the same rows in another order give other bits, "
                                                  "and each order repeats its own")
                : dc_diagnosed(DC_CAUSE_BATCH_SIZE, "each batch on its own repeats its bits");
        break;
    }
    return compared;
}

static bool goes_on(const batches *b) {
    return b->inquiry->ending == DC_RETURNED && !invariant(b)->violated;
}

/* Runs the current pick in every configuration. Returns whether it was compared. */
static bool try_pick(batches *b, const char *label) {
    dc_inquiry *inquiry = b->inquiry;
    dc_trial trial = {&b->part, DC_PROBE, label};
    bool compared = false;
    bool is_made =
        goes_on(b) &&
        dc_inquiry_ok(inquiry, dc_problem_of_rows(&inquiry->subject->problem, &b->layout, &b->pick,
                                                  &b->part.problem, &inquiry->error));
    for (int i = 0; is_made && goes_on(b) && i < inquiry->c->regimen.configurations; i++) {
        dc_repetition repetition = dc_inquiry_repetition(inquiry, i, 0);
        if (dc_inquiry_execute(inquiry, &trial, &repetition))
            compared |= compare_outputs(b, &trial, &repetition);
        else
            dc_print(b->refusal, sizeof b->refusal, "the kernel refused them: %s",
                     inquiry->last.message);
    }
    dc_subject_free(&b->part);
    b->part = (dc_subject){0};
    return compared;
}

/* `count` rows from `first` on, which start over after the last. */
static bool try_stretch(batches *b, int64_t first, int64_t count) {
    char label[64];
    b->pick.count = count;
    for (int64_t i = 0; i < count; i++)
        b->pick.rows[i] = (first + i) % b->layout.count;
    dc_print(label, sizeof label, count == 1 ? "row %" PRId64 " alone" : "a batch of %" PRId64,
             count == 1 ? first : count);
    return try_pick(b, label);
}

static void try_size(batches *b, int64_t size) {
    if (size > b->most || size <= b->largest || size == b->layout.count || !try_stretch(b, 0, size))
        return;
    b->smallest = b->sizes++ ? b->smallest : size;
    b->largest = size;
}

static void try_orders(batches *b) {
    int64_t count = b->pick.count = b->layout.count;
    uint64_t seed = dc_inquiry_repetition(b->inquiry, 0, 0).seed;
    for (int64_t i = 0; i < count; i++)
        b->pick.rows[i] = count - 1 - i;
    b->orders += try_pick(b, "the rows reversed");
    for (int64_t i = count - 1; i > 0; i--) {
        int64_t other = (int64_t)(dc_random(seed, 1, (uint64_t)i).word[0] % (uint64_t)(i + 1));
        int64_t row = b->pick.rows[i];
        b->pick.rows[i] = b->pick.rows[other];
        b->pick.rows[other] = row;
    }
    b->orders += try_pick(b, "the rows shuffled");
}

/* First the picks in which rows keep their places, so that a difference is the size's alone. */
static void try_all(batches *b) {
    int64_t count = b->layout.count;
    for (int64_t power = 1; power <= b->most; power *= 2)
        for (int64_t size = power - (power > 1); size <= power + 1; size++)
            try_size(b, size);
    try_size(b, b->most);
    if (count > 1)
        try_orders(b);
    int64_t alone = count < ROWS_ALONE ? count : ROWS_ALONE;
    b->alone = count == 1 || b->smallest == 1;
    for (int64_t i = 1; i < alone; i++)
        b->alone += try_stretch(b, i * (count - 1) / (alone - 1), 1);
}

static int64_t most_rows(const batches *b) {
    const dc_arrays *inputs = &b->inquiry->subject->problem.inputs;
    double bytes = 1;
    for (int i = 0; i < inputs->count; i++)
        bytes +=
            b->layout.inputs[i].axis == DC_NO_AXIS ? 0 : (double)dc_array_bytes(&inputs->items[i]);
    double fitting = SMALL_INPUT_BYTES / bytes * (double)b->layout.count;
    int64_t large = fitting < LARGE_BATCH ? (int64_t)fitting : LARGE_BATCH;
    return large > 2 * b->layout.count ? large : 2 * b->layout.count;
}

static void conclude(const batches *b) {
    char what[200];
    dc_finding *finding = invariant(b);
    if (!goes_on(b))
        return;
    if (!b->sizes) {
        finding->undecided = b->inquiry->batches_open = true;
        dc_print(finding->detail, sizeof finding->detail, "%s",
                 *b->refusal ? b->refusal : "no output has one axis that follows the batch");
        return;
    }
    dc_print(what, sizeof what,
             "in %" PRId64 " other batch size%s from %" PRId64 " to %" PRId64 ", in %" PRId64
             " other orders, for %" PRId64 " of %" PRId64 " rows alone",
             b->sizes, dc_plural(b->sizes), b->smallest, b->largest, b->orders, b->alone,
             b->layout.count);
    dc_invariant_held(b->inquiry, what);
}

/* The outputs of an operation with an oracle lie like `out`. The keys of runs are not kept. */
static void slice_known_outputs(batches *b) {
    const dc_arrays *outputs = &b->inquiry->reference;
    for (int o = 0; o < outputs->count; o++)
        b->outputs[o] = strcmp(outputs->items[o].name, "unique_keys") == 0
                            ? (dc_slicing){DC_NO_AXIS}
                            : b->layout.out;
    b->sliced = true;
}

/* Only now are the outputs of `custom` known, which a name that is no input's must be among. */
static dc_status check_names(const dc_inquiry *inquiry, dc_error *error) {
    const dc_arrays *sets[] = {&inquiry->subject->problem.inputs, &inquiry->reference};
    const char *names[2 * DC_MAX_ARRAYS + 1] = {0};
    int count = 0;
    for (int set = 0; set < DC_COUNT(sets); set++)
        for (int i = 0; i < sets[set]->count; i++)
            names[count++] = sets[set]->items[i].name;
    for (int i = 0, unused; i < inquiry->c->batching.count; i++)
        DC_TRY(dc_at(
            "--batch",
            dc_parse_name("array", inquiry->c->batching.along[i].array, names, &unused, error),
            error));
    return DC_OK;
}

bool dc_check_batches(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    batches b = {.inquiry = inquiry};
    dc_error unused; /* the plan has refused such an input, unless it came with a set */
    bool has_rows = goes_on(&b) && !inquiry->structure_wrong &&
                    dc_find_rows(problem, &inquiry->c->batching, &b.layout, &unused) == DC_OK &&
                    dc_inquiry_ok(inquiry, check_names(inquiry, &inquiry->error));
    if (has_rows && inquiry->within.seen) {
        dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_INVARIANT, NULL, NULL);
        dc_print(finding->detail, sizeof finding->detail, "the bits vary even within one batch");
    } else if (has_rows) {
        if (!problem->op->opaque)
            slice_known_outputs(&b);
        b.most = most_rows(&b);
        if (dc_inquiry_ok(inquiry, dc_allocate((void **)&b.pick.rows, b.most, sizeof(int64_t),
                                               "the rows", &inquiry->error)))
            try_all(&b);
        conclude(&b);
    }
    free(b.pick.rows);
    free(b.layout.starts);
    return inquiry->ending == DC_RETURNED;
}
