/* The input inside a bug report. A long one is mostly runs of one value, and is written as those.
 */
#include "reports/shrink/parts.h"

enum { MOST_RUNS = 40, SHORT = 16 };

static int64_t end_of_run(const dc_array *array, int64_t from) {
    int64_t to = from + 1;
    while (array->count > SHORT && to < array->count && dc_get(array, to) == dc_get(array, from))
        to++;
    return to;
}

static int64_t count_runs(const dc_array *array) {
    int64_t runs = 0;
    for (int64_t i = 0; i < array->count; i = end_of_run(array, i))
        runs++;
    return runs;
}

bool dc_fits_inline(const dc_problem *problem) {
    for (int i = 0; i < problem->inputs.count; i++)
        if (count_runs(&problem->inputs.items[i]) > MOST_RUNS)
            return false;
    return true;
}

static void add_table(const dc_array *array, dc_text *text) {
    dc_text_add(text, "| Element | Value%s |\n|---|---|\n",
                dc_types[array->dtype].is_float ? " (bits)" : "");
    for (int64_t from = 0, to; from < array->count; from = to) {
        to = end_of_run(array, from);
        dc_text_add(text, "| `%s%s` ", array->name, dc_place_text(array, from).text);
        if (to - from > 1)
            dc_text_add(text, "to `%s` ", dc_place_text(array, to - 1).text);
        dc_md_value(text, array->dtype, dc_get(array, from));
        dc_text_add(text, "|\n");
    }
    dc_text_add(text, "\n");
}

void dc_add_input_tables(const dc_problem *problem, dc_text *text) {
    for (int i = 0; i < problem->inputs.count; i++) {
        const dc_array *array = &problem->inputs.items[i];
        dc_text_add(text, "`%s` (%s, shape %s)", array->name, dc_dtype_names[array->dtype],
                    dc_array_shape_text(array).text);
        if (!array->count) {
            dc_text_add(text, " is empty.\n\n");
        } else if (!dc_types[array->dtype].is_float && array->count <= SHORT) {
            for (int64_t at = 0; at < array->count; at++)
                dc_text_add(text, "%s %s", at ? "," : ":",
                            dc_value_text(array->dtype, dc_get(array, at)).text);
            dc_text_add(text, "\n\n");
        } else if (count_runs(array) <= MOST_RUNS) {
            dc_text_add(text, ":\n\n");
            add_table(array, text);
        } else {
            dc_text_add(text, " is too long to show, and is in `%s.npy`.\n\n", array->name);
        }
    }
}

/* Floats are given by their bits, which no parser rounds. */
static void add_numpy_line(const dc_array *array, dc_text *text) {
    const dc_type *type = &dc_types[array->dtype];
    dc_text_add(text, "np.save(\"%s.npy\", np.array([", array->name);
    for (int64_t i = 0; i < array->count; i = end_of_run(array, i))
        dc_text_add(
            text, "%s%s", i ? ", " : "",
            (type->is_float ? dc_bits_text : dc_value_text)(array->dtype, dc_get(array, i)).text);
    dc_text_add(text, "], np.%sint%d)", type->is_float || !type->is_signed ? "u" : "",
                8 * type->bytes);
    if (count_runs(array) < array->count) {
        for (int64_t i = 0; i < array->count; i = end_of_run(array, i))
            dc_text_add(text, "%s%" PRId64, i ? ", " : ".repeat([", end_of_run(array, i) - i);
        dc_text_add(text, "])");
    }
    if (array->dtype == DC_BF16)
        dc_text_add(text, ".view(\"V2\")");
    else if (type->is_float)
        dc_text_add(text, ".view(np.float%d)", 8 * type->bytes);
    if (array->rank != 1) {
        dc_text_add(text, ".reshape((");
        for (int axis = 0; axis < array->rank; axis++)
            dc_text_add(text, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
        dc_text_add(text, "))");
    }
    dc_text_add(text, ")\n");
}

void dc_add_numpy_lines(const dc_problem *problem, dc_text *text) {
    dc_text_add(text, "```python\nimport numpy as np\n\n");
    for (int i = 0; i < problem->inputs.count; i++)
        add_numpy_line(&problem->inputs.items[i], text);
    dc_text_add(text, "```\n\n");
}
