#include "reports/shrink/parts.h"

const char *dc_fault_name(const dc_shrinking *found) {
    return found->fault < DC_CHECKS ? dc_check_names[found->fault]
                                    : dc_cause_names[found->sample->result.diagnosis.cause];
}

const char *dc_fault_words(const dc_shrinking *found) {
    static const char *const of_checks[DC_CHECKS] = {
        [DC_CHECK_EXACT] = "gives a wrong result",
        [DC_CHECK_ACCURACY] = "gives too large an error",
        [DC_CHECK_REPEATABLE] = "gives different bits from run to run",
        [DC_CHECK_AGREEMENT] = "gives its PEs different results",
        [DC_CHECK_NAN] = "mishandles NaN or infinity",
        [DC_CHECK_SUBNORMALS] = "flushes subnormal numbers to zero",
        [DC_CHECK_MEMORY] = "misuses memory",
        [DC_CHECK_INVARIANT] = "gives different bits for the same values",
        [DC_CHECK_ZEROS] = "gives a zero the wrong sign"};
    static const char *const of_causes[DC_CAUSE_UNKNOWN + 1] = {
        [DC_CAUSE_UNWRITTEN_OUTPUT] = "depends on what its output held before the call",
        [DC_CAUSE_UNWRITTEN_WORKSPACE] = "depends on what its memory held before the call",
        [DC_CAUSE_NEVER_WRITTEN] = "uses memory that was never written",
        [DC_CAUSE_OUT_OF_BOUNDS] = "reaches outside its arrays",
        [DC_CAUSE_INPUT_MODIFIED] = "changes its input",
        [DC_CAUSE_WORKER_COUNT] = "gives bits that depend on how the work is divided",
        [DC_CAUSE_POSITION] = "gives bits that depend on where the values lie",
        [DC_CAUSE_BATCH_SIZE] = "gives bits that depend on the rest of the batch",
        [DC_CAUSE_CRASH] = "crashes",
        [DC_CAUSE_HANG] = "hangs"};
    const char *words = of_causes[found->sample->result.diagnosis.cause];
    return words || found->fault == DC_FAULT_DEATH ? words : of_checks[found->fault];
}

const dc_finding *dc_shown_finding(const dc_shrinking *found) {
    const dc_finding *findings = found->sample->result.findings;
    if (found->fault == DC_FAULT_DEATH)
        return NULL;
    bool by_a_control = found->fault == DC_CHECK_EXACT && findings[DC_CHECK_ACCURACY].violated &&
                        strncmp(findings[DC_CHECK_EXACT].seen_in, "control", 7) == 0;
    return &findings[by_a_control ? DC_CHECK_ACCURACY : found->fault];
}

const char *dc_fault_detail(const dc_shrinking *found) {
    const dc_finding *finding = dc_shown_finding(found);
    return finding ? finding->detail : found->sample->result.reason;
}

dc_short_text dc_size_words(const dc_problem *problem) {
    const char *dtype = dc_dtype_names[problem->dtype];
    int64_t count = problem->op->opaque ? dc_problem_elements(problem) : problem->values.count;
    int64_t pes = problem->groups.pes.count;
    dc_short_text words;
    if (problem->op->on_grid)
        dc_print(words.text, sizeof words.text, "a grid of %s %s cell%s, in %" PRId64 " step%s",
                 dc_array_shape_text(&problem->values).text, dtype, dc_plural(count),
                 problem->grid.steps, dc_plural(problem->grid.steps));
    else if (problem->op->sparse)
        dc_print(words.text, sizeof words.text, "a %s %s matrix",
                 dc_array_shape_text(&problem->values).text, dtype);
    else if (problem->op->opaque)
        dc_print(words.text, sizeof words.text, "%" PRId64 " element%s", count, dc_plural(count));
    else
        dc_print(words.text, sizeof words.text, "%" PRId64 " %s value%s", count, dtype,
                 dc_plural(count));
    if (pes)
        dc_append(words.text, sizeof words.text, " ", "over %" PRId64 " PE%s", pes, dc_plural(pes));
    return words;
}

void dc_add_configurations(const dc_case *c, dc_text *text) {
    int count = c->regimen.configurations;
    for (int i = 0; i < count; i++) {
        const char *model = c->site.model_count ? c->site.models[i % c->site.model_count] : NULL;
        dc_text_add(text, "%s%s",
                    !i               ? ""
                    : i == count - 1 ? " and "
                                     : ", ",
                    dc_configuration_text(c, c->regimen.workers[i], model).text);
    }
}

dc_shape_text dc_place_text(const dc_array *array, int64_t index) {
    dc_shape_text place = {"["};
    int64_t inner = array->count;
    for (int axis = 0; axis < array->rank && inner; axis++) {
        inner /= array->shape[axis];
        dc_append(place.text, sizeof place.text, axis ? ", " : "", "%" PRId64,
                  index / inner % array->shape[axis]);
    }
    dc_append(place.text, sizeof place.text, "", "]");
    return array->rank ? place : (dc_shape_text){""};
}

void dc_md_value(dc_text *text, dc_dtype dtype, uint64_t bits) {
    dc_text_add(text, "| %s ", dc_value_text(dtype, bits).text);
    if (dc_types[dtype].is_float)
        dc_text_add(text, "(`%s`) ", dc_bits_text(dtype, bits).text);
}
