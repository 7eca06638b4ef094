#include "adapters/study/delegate.h"

#include "adapters/api/command.h"
#include "adapters/exec/piece.h"
#include "adapters/programs/child.h"

#include <math.h>

static dc_status add_errand(dc_revived *revived, const dc_errand *errand, dc_items *words,
                            dc_error *error) {
    const dc_items *options = &revived->asked->options;
    dc_pool *pool = &revived->pool;
    const char *const first[] = {"--", errand->command, revived->stored.id, "--db",
                                 revived->store_path};
    for (int i = 0; i < DC_COUNT(first); i++)
        DC_TRY(dc_items_add(pool, words, (char *)first[i], error));
    for (int i = 0; i < options->count; i++) {
        const dc_word *option = options->at[i];
        if (dc_in_list("run,budget,seed,workers,out", option->name))
            DC_TRY(dc_items_add(
                pool, words,
                dc_pool_print(pool, "--%s=%s", option->name,
                              strcmp(option->name, "out") ? option->text : revived->out),
                error));
    }
    if (errand->style & DC_STYLE_VERBOSE)
        DC_TRY(dc_items_add(pool, words, (char *)"--verbose", error));
    return errand->format == DC_FORMAT_JSON ? dc_items_add(pool, words, (char *)"--json", error)
                                            : DC_OK;
}

/* A failure has an empty report, and ends in its message. */
static dc_status pass_on(dc_pool *pool, dc_child *child, const dc_errand *errand, dc_error *error) {
    static const char lead[] = "detcheck: ";
    dc_execution execution = {0};
    dc_text text = {0};
    char *printed;
    size_t bytes;
    dc_child_run(child, &execution);
    bool has_status = child->exit_status >= DC_OK && child->exit_status <= DC_UNABLE;
    if (has_status)
        DC_TRY(dc_load_file(pool, dc_child_file(child, "stdout").text, &printed, &bytes, error));
    if (has_status && bytes) {
        *errand->verdict = (dc_status)child->exit_status;
        dc_text_add(&text, "%.*s", (int)bytes, printed);
        return dc_emit(&text, errand->stream, error);
    }
    const char *own = strstr(execution.message, lead);
    dc_error_set(error, "%s%s", own ? "" : "the function's interpreter failed: ",
                 own ? own + strlen(lead) : execution.message);
    return child->exit_status == DC_BAD_INPUT ? DC_BAD_INPUT : DC_UNABLE;
}

dc_status dc_delegate(dc_revived *revived, dc_items *words, const dc_errand *errand,
                      dc_error *error) {
    dc_child child = {0};
    if (!dc_can_rerun(revived->stored.form, revived->stored.rerun))
        return DC_CANNOT(error,
                         "the function of case %s, or one of its arrays, exists only in the "
                         "program that checked it. In Python, call .%s() on the result",
                         revived->stored.id, errand->command);
    DC_TRY(add_errand(revived, errand, words, error));
    dc_status status = dc_child_open(&child, error);
    child.words = (const char *const *)dc_command_vector(&revived->pool, words);
    child.timeout = INFINITY;
    if (status == DC_OK)
        status = child.words ? pass_on(&revived->pool, &child, errand, error) : DC_NO_MEMORY(error);
    dc_child_close(&child);
    return status;
}
