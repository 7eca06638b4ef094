/* What became of a case, for the terminal and in JSON. */
#include "reports/escape.h"
#include "reports/json_text.h"
#include "reports/shrink/parts.h"

enum { MOST_SHOWN = 12 };

static void add_array(const dc_shrunk *shrunk, const dc_array *array, dc_text *text) {
    const dc_array *before = dc_arrays_find(&shrunk->before->inputs, array->name);
    dc_text_add(text, "  %s: %s", array->name, dc_array_shape_text(array).text);
    if (before && !dc_same_shape(before, array))
        dc_text_add(text, ", from %s", dc_array_shape_text(before).text);
    for (int64_t i = 0; array->count <= MOST_SHOWN && i < array->count; i++)
        dc_text_add(text, "%s%s%s", i ? ", " : "  {",
                    dc_value_text(array->dtype, dc_get(array, i)).text,
                    i == array->count - 1 ? "}" : "");
    dc_text_add(text, "\n");
}

static void add_lead(dc_text *text, const char *lead, dc_text *line) {
    if (line->length)
        dc_text_add_line(text, "%s%s", lead, dc_text_get(line));
    dc_text_free_part(line, text);
}

void dc_add_shrunk_summary(const dc_shrunk *shrunk, dc_text *text) {
    const dc_shrinking *found = shrunk->found;
    const dc_sample *sample = found->sample;
    const dc_problem *problem = dc_sample_problem(sample);
    const dc_diagnosis *diagnosis = &sample->result.diagnosis;
    dc_text line = {0};
    dc_text_add_line(text, "%s %s on %s", sample->c.kernel->name, dc_fault_words(found),
                     dc_size_words(problem).text);
    for (int i = 0; i < problem->inputs.count; i++)
        add_array(shrunk, &problem->inputs.items[i], text);
    dc_settings_write(&sample->source.recipe.params, &line);
    add_lead(text, "  parameters: ", &line);
    dc_add_configurations(&sample->c, &line);
    add_lead(text, "  on ", &line);
    const dc_finding *finding = dc_shown_finding(found);
    if (finding)
        dc_text_add_line(text, "  %s fails: %s", dc_check_names[finding - sample->result.findings],
                         finding->detail);
    else
        dc_text_add_line(text, "  %s", dc_fault_detail(found));
    dc_text_add_line(text, "  cause: %s%s%s", dc_cause_names[diagnosis->cause],
                     *diagnosis->evidence ? ": " : "", diagnosis->evidence);
    for (int i = 0; i < shrunk->notes.count; i++)
        dc_text_add_line(text, "  note: %s", (const char *)shrunk->notes.at[i]);
    dc_text_add(text, "\nThe search %s after %" PRId64 " trial%s, in %.1f s%s.\n",
                found->finished ? "finished" : "did not finish: its budget ended", found->trials,
                dc_plural(found->trials), found->seconds,
                found->finished ? "" : ". This is the smallest input so far");
    for (int i = 0; i < shrunk->files.count; i++)
        dc_text_add(&line, "%s%s", i ? ", " : "", (const char *)shrunk->files.at[i]);
    dc_text_add_line(text, "%s has %s.", shrunk->folder, dc_text_get(&line));
    if (shrunk->command)
        dc_text_add_line(text, "To see the fault, run this%s: %s", shrunk->suite ? " there" : "",
                         shrunk->command);
    dc_text_free_part(&line, text);
}

static json_t *shapes_of(const dc_problem *problem) {
    json_t *arrays = json_object();
    for (int i = 0; i < problem->inputs.count; i++) {
        const dc_array *array = &problem->inputs.items[i];
        json_t *shape = json_array();
        for (int axis = 0; axis < array->rank; axis++)
            dc_json_append(&shape, json_integer(array->shape[axis]));
        dc_json_set(&arrays, array->name, shape);
    }
    return arrays;
}

static json_t *case_of(const dc_case *c, const dc_problem *problem, dc_cause cause) {
    json_t *params = json_object();
    json_t *workers = json_array();
    for (int i = 0; i < problem->params.count; i++) {
        /* A name that `custom` was given need not be UTF-8. */
        json_t *name = dc_json_text(dc_settings_name(&problem->params, i));
        dc_json_set(&params, json_string_value(name),
                    dc_json_text(dc_settings_value(&problem->params, i)));
        json_decref(name);
    }
    for (int i = 0; i < c->regimen.configurations && c->regimen.workers[i]; i++)
        dc_json_append(&workers, json_integer(c->regimen.workers[i]));
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:I}", "id", c->id, "cause", dc_cause_names[cause],
                     "arrays", shapes_of(problem), "params", params, "workers", workers, "reps",
                     (json_int_t)c->regimen.reps);
}

void dc_add_shrunk_json(const dc_shrunk *shrunk, dc_text *text) {
    const dc_shrinking *found = shrunk->found;
    const dc_sample *sample = found->sample;
    dc_text_add_json(
        text,
        json_pack("{s:i, s:o, s:s, s:o, s:o, s:b, s:I, s:f, s:o, s:o, s:o, s:o}", "schema", 1,
                  "kernel", dc_json_text(sample->c.kernel->name), "check", dc_fault_name(found),
                  "original", case_of(shrunk->from, shrunk->before, found->cause), "shrunk",
                  case_of(&sample->c, dc_sample_problem(sample), sample->result.diagnosis.cause),
                  "finished", found->finished, "trials", (json_int_t)found->trials, "seconds",
                  found->seconds, "out", dc_json_text(shrunk->folder), "files",
                  dc_json_texts(&shrunk->files), "command", dc_json_text(shrunk->command), "notes",
                  dc_json_texts(&shrunk->notes)),
        JSON_INDENT(2) | JSON_REAL_PRECISION(4));
}
