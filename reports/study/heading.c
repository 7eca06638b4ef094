#include "reports/escape.h"
#include "reports/study/study.h"

#include <inttypes.h>
#include <stdarg.h>

enum { JSON_SCHEMA = 1, WIDTH = 100 };

void dc_add_paragraph(dc_text *text, const char *lead, int indent, const char *format, ...) {
    char words[4000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    const char *rest = words;
    do {
        int room = WIDTH - (rest == words ? (int)strlen(lead) : indent);
        size_t length = strcspn(rest, " ");
        while (rest[length] && (int)(length + 1 + strcspn(rest + length + 1, " ")) <= room)
            length += 1 + strcspn(rest + length + 1, " ");
        dc_text_add_line(text, "%*s%.*s", rest == words ? 0 : indent, rest == words ? lead : "",
                         (int)length, rest);
        rest += length + (rest[length] != '\0');
    } while (*rest);
}

void dc_add_studied(const dc_studied *studied, dc_text *text) {
    const dc_stored_case *c = studied->stored;
    const char *const parts[] = {c->kernel, c->dtype, c->reduce, c->input, c->params, c->options};
    dc_text name = {0};
    for (int i = 0; i < DC_COUNT(parts); i++)
        if (parts[i])
            dc_text_add(&name, "%s%s", i ? " " : "", parts[i]);
    dc_text_add_line(text, "%s", dc_text_get(&name));
    dc_text_free_part(&name, text);
    dc_text_add_line(text, "  case %s of run %" PRId64 "%s%s%s: %s%s%s", c->id, c->run_id,
                     c->model ? ", on the " : "",
                     c->model && strcmp(c->device, "sim") == 0 ? "simulated " : "",
                     c->model ? c->model : "", c->verdict, c->cause ? ", with the cause " : "",
                     c->cause ? c->cause : "");
    for (int i = 0; i < studied->notes->count; i++)
        dc_text_add_line(text, "  note: %s", (const char *)studied->notes->at[i]);
}

json_t *dc_studied_json(const dc_studied *studied) {
    const dc_stored_case *c = studied->stored;
    const dc_fact facts[] = {{"id", c->id},          {"kernel", c->kernel}, {"op", c->op},
                             {"dtype", c->dtype},    {"reduce", c->reduce}, {"input", c->input},
                             {"device", c->device},  {"model", c->model},   {"verdict", c->verdict},
                             {"run_cause", c->cause}};
    json_t *object = json_pack("{sisI}", "schema", JSON_SCHEMA, "run", (json_int_t)c->run_id);
    for (int i = 0; i < DC_COUNT(facts); i++)
        dc_json_set(&object, facts[i].name, dc_json_text(facts[i].value));
    dc_json_set(&object, "notes", dc_json_texts(studied->notes));
    return object;
}

void dc_add_fault(const dc_study *study, dc_text *text) {
    if (study->fault == DC_NO_FAULT || study->fault == DC_FAULT_DEATH) {
        dc_add_paragraph(text, "  ", 4, "checked again: %s",
                         study->fault == DC_NO_FAULT ? "no check is violated"
                                                     : study->result.reason);
        return;
    }
    const dc_finding *finding = &study->result.findings[study->fault];
    const dc_witness *w = &finding->witness;
    dc_add_paragraph(text, "  ", 4, "checked again, %s %s: %s", dc_check_names[study->fault],
                     finding->verdict == DC_FAIL ? "fails" : "is violated, which is allowed",
                     finding->detail);
    if (w->output && !w->unjudged && w->bits != w->exact_bits && strcmp(w->output, "count") != 0)
        dc_text_add_line(text, "    %s[%" PRId64 "] is %s (%s), and the exact result %s (%s)",
                         w->output, w->index, dc_value_text(w->dtype, w->bits).text,
                         dc_bits_text(w->dtype, w->bits).text,
                         dc_value_text(w->dtype, w->exact_bits).text,
                         dc_bits_text(w->dtype, w->exact_bits).text);
    if (*finding->seen_in)
        dc_text_add_line(text, "    seen in %s", finding->seen_in);
}
