/* The outputs inside a bug report: the exact one against those that came, and how often they did.
 */
#include "reports/details.h"
#include "reports/sheets/markup.h"
#include "reports/shrink/parts.h"

enum { MOST_ROWS = 12, MOST_COLUMNS = 4, MOST_PATTERNS = 8 };

static int64_t columns_of(const dc_result *result) {
    int64_t count = 0;
    while (count < result->pattern_count && count < MOST_COLUMNS && result->patterns[count].outputs)
        count++;
    return count;
}

/* Returns false where the oracle has none. */
static bool find_exact(const dc_sample *sample, const char *output, int64_t index, uint64_t *bits) {
    const dc_problem *problem = dc_sample_problem(sample);
    const dc_array *like = dc_arrays_find(&problem->outputs, output);
    const dc_subject *subject = &sample->input.subject;
    if (problem->op->opaque || !like || index >= like->count ||
        (dc_has_groups(subject) && dc_subject_exact(subject, index).flags & DC_UNDECIDED))
        return false;
    *bits = dc_subject_answer(subject, output, index, sample->c.contract.nan);
    return true;
}

static bool find_seen(const dc_pattern *pattern, const char *output, int64_t index,
                      uint64_t *bits) {
    const dc_array *array = dc_arrays_find(pattern->outputs, output);
    if (array && index < array->count)
        *bits = dc_get(array, index);
    return array && index < array->count;
}

static bool differs(const dc_sample *sample, const dc_array *output, int64_t index, bool varies) {
    uint64_t first = 0;
    uint64_t bits;
    bool known = !varies && find_exact(sample, output->name, index, &first);
    if (!known && !find_seen(sample->result.patterns, output->name, index, &first))
        return true;
    for (int64_t i = 0; i < columns_of(&sample->result); i++)
        if (!find_seen(&sample->result.patterns[i], output->name, index, &bits) ||
            !dc_same_bits(output->dtype, first, bits))
            return true;
    return false;
}

static void add_row(const dc_sample *sample, const dc_array *output, int64_t index, dc_text *text) {
    uint64_t bits;
    dc_text_add(text, "| `%s%s` ", output->name, dc_place_text(output, index).text);
    if (find_exact(sample, output->name, index, &bits))
        dc_md_value(text, output->dtype, bits);
    else if (!sample->source.op->opaque)
        dc_text_add(text, "| none ");
    for (int64_t i = 0; i < columns_of(&sample->result); i++)
        if (find_seen(&sample->result.patterns[i], output->name, index, &bits))
            dc_md_value(text, output->dtype, bits);
        else
            dc_text_add(text, "| none ");
    dc_text_add(text, "|\n");
}

/* A long output shows the judge's element, and then the first that differ. Returns how many it
 * leaves out. */
static int64_t add_rows(const dc_shrinking *found, dc_array output, dc_text *text) {
    const dc_sample *sample = found->sample;
    const dc_finding *finding = dc_shown_finding(found);
    const dc_array *like = dc_arrays_find(&dc_sample_problem(sample)->outputs, output.name);
    bool varies = sample->result.pattern_count > 1 &&
                  (found->fault == DC_CHECK_REPEATABLE || found->fault == DC_CHECK_INVARIANT);
    int64_t witness =
        finding && finding->witness.output && strcmp(finding->witness.output, output.name) == 0
            ? finding->witness.index
            : -1;
    output = like && like->count > output.count ? *like : output;
    int64_t shown = 0;
    for (int64_t i = 0; i < output.count; i++)
        if (output.count <= MOST_ROWS || i == witness ||
            (shown < MOST_ROWS && differs(sample, &output, i, varies))) {
            add_row(sample, &output, i, text);
            shown++;
        }
    return output.count - shown;
}

static void explain_exact(const dc_sample *sample, dc_text *text) {
    const dc_problem *problem = dc_sample_problem(sample);
    if (problem->op->opaque)
        dc_text_add(text, "No exact result is known for this operation.");
    else if (problem->op->on_grid && problem->grid.steps > 1)
        dc_text_add(text,
                    "The expected field is computed in about 100 bits, and rounded at the end.");
    else if (sample->result.order_matters)
        dc_text_add(text, "The expected value is the exact result, rounded once. A correct kernel "
                          "may differ from it by its own roundings.");
    else
        dc_text_add(text, "The expected value is the exact result%s.",
                    !problem->op->sparse && dc_rounds(problem->dtype, problem->reduce)
                        ? ", rounded once"
                        : "");
    if (sample->result.pattern_count && sample->result.patterns[0].outputs &&
        !problem->op->opaque && dc_arrays_find(sample->result.patterns[0].outputs, "arg"))
        dc_text_add(text, " For `arg`, any position that holds the result is right.");
    if (dc_is_extreme(problem->reduce) && sample->c.contract.nan == DC_NAN_CONSISTENT &&
        strcmp(sample->result.nan_behaviour, "untested") != 0)
        dc_text_add(text, " It propagates NaN, but to ignore NaN everywhere would be right too.");
    dc_text_add(text, "\n\n");
}

static void add_witness(const dc_witness *witness, dc_text *text) {
    dc_text_add(text, "| Element (flat index) | Observed |%s\n|---|---|%s\n| `%s[%" PRId64 "]` ",
                witness->unjudged ? "" : " Expected |", witness->unjudged ? "" : "---|",
                witness->output, witness->index);
    dc_md_value(text, witness->dtype, witness->bits);
    if (!witness->unjudged)
        dc_md_value(text, witness->dtype, witness->exact_bits);
    dc_text_add(text, "|\n\n");
}

void dc_add_outputs(const dc_shrinking *found, dc_text *text) {
    const dc_sample *sample = found->sample;
    const dc_result *result = &sample->result;
    const dc_finding *finding = dc_shown_finding(found);
    bool has_oracle = !sample->source.op->opaque;
    int64_t columns = columns_of(result);
    if (!columns && finding && finding->witness.output) {
        add_witness(&finding->witness, text);
        return;
    }
    const dc_arrays *outputs =
        columns ? result->patterns[0].outputs : &dc_sample_problem(sample)->outputs;
    if (!result->pattern_count)
        dc_text_add(text, "No call gave an output. ");
    explain_exact(sample, text);
    if (!outputs->count)
        return;
    dc_text_add(text, "| Element |%s", has_oracle ? " Expected |" : "");
    for (int64_t i = 0; i < columns; i++)
        dc_text_add(text, result->pattern_count > 1 ? " Output %" PRId64 " |" : " Observed |",
                    i + 1);
    dc_text_add(text, "\n|");
    for (int64_t i = 0; i < 1 + has_oracle + columns; i++)
        dc_text_add(text, "---|");
    dc_text_add(text, "\n");
    int64_t left_out = 0;
    for (int i = 0; i < (columns ? outputs->count : 1); i++)
        left_out += add_rows(found, outputs->items[i], text);
    if (left_out)
        dc_text_add(text, "\n%" PRId64 " more element%s not shown.\n", left_out,
                    left_out == 1 ? " is" : "s are");
    dc_text_add(text, "\n");
    if (finding && finding->witness.output && (found->derived || columns < result->pattern_count)) {
        dc_text_add(text, "In the call where the fault was seen:\n\n");
        add_witness(&finding->witness, text);
    }
}

static void add_pattern(const dc_sample *sample, int64_t number, dc_text *text) {
    const dc_pattern *pattern = &sample->result.patterns[number];
    const dc_repetition *first = &pattern->first;
    dc_short_text when = dc_configuration_text(&sample->c, first->workers, first->model);
    dc_append(when.text, sizeof when.text, ", ", "run %" PRId64, first->index + 1);
    dc_text_add(text, "| %" PRId64 " | %" PRId64 " | %s", number + 1, pattern->count, when.text);
    if (first->seeded)
        dc_text_add(text, ", schedule `0x%016" PRIx64 "`", first->seed);
    dc_text_add(text, " | %s |\n", dc_ulp_text(pattern->max_ulp).text);
}

void dc_add_census(const dc_sample *sample, dc_text *text) {
    const dc_result *result = &sample->result;
    int64_t seeded = 0;
    int64_t runs = 0;
    for (int i = 0; i < result->configuration_count; i++) {
        seeded += result->configurations[i].seeded_reps;
        runs += result->configurations[i].seeded_reps + result->configurations[i].free_reps;
    }
    if (!runs)
        return;
    dc_text_add(text, "## Repeated runs\n\n%" PRId64 " run%s on this input gave ", runs,
                dc_plural(runs));
    if (result->pattern_count == 1)
        dc_text_add(text, runs == 1 ? "an output." : "one bit pattern.");
    else
        dc_text_add(text, "%" PRId64 " distinct bit patterns.", result->pattern_count);
    if (seeded)
        dc_text_add(text, " In %" PRId64 " of them, a seed chose the order in which the %s ran.",
                    seeded, sample->c.site.model_count ? "warps" : "workers");
    dc_text_add(text, "\n\n");
    if (result->pattern_count == 1)
        return;
    dc_text_add(text, "| Output | Runs | First seen | Largest error (ulp) |\n|--:|--:|---|--:|\n");
    for (int64_t i = 0; i < result->pattern_count && i < MOST_PATTERNS; i++)
        add_pattern(sample, i, text);
    if (result->pattern_count > MOST_PATTERNS)
        dc_text_add(text, "\nThe other %" PRId64 " are not shown.\n",
                    result->pattern_count - MOST_PATTERNS);
    dc_text_add(text, "\n");
}
