/* The names in braces among a command's words: what they say of its kernel, and filling them in. */
#include "adapters/api/command.h"
#include "adapters/programs/child.h"
#include "adapters/programs/programs.h"
#include "verifier/suite/plan.h"

#include <ctype.h>

/* A default name longer than this is cut, and ends in a hash. */
enum { LONG_NAME = 60 };

typedef struct placeholder {
    const char *start, *end;
    char name[64];
} placeholder;

/* Finds the next one from `from` on. "${name}" is a shell's. */
static bool next_placeholder(const char *word, const char *from, placeholder *found) {
    for (const char *at = from; (at = strchr(at, '{')); at++) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length + 1]) ||
               (at[length + 1] && strchr("_-", at[length + 1])))
            length++;
        if (!length || length >= sizeof found->name || at[length + 1] != '}' ||
            (at > word && at[-1] == '$'))
            continue;
        *found = (placeholder){at, at + length + 2};
        memcpy(found->name, at + 1, length);
        return true;
    }
    return false;
}

char *dc_fill_placeholders(dc_pool *pool, const char *word, const dc_items *values) {
    dc_text text = {0};
    const char *rest = word;
    for (placeholder p = {.end = word}; next_placeholder(word, p.end, &p);)
        for (int i = 0; i < values->count && rest != p.end; i += 2)
            if (strcmp(values->at[i], p.name) == 0) {
                dc_text_add(&text, "%.*s%s", (int)(p.start - rest), rest,
                            (char *)values->at[i + 1]);
                rest = p.end;
            }
    char *filled = text.failed ? NULL : dc_pool_print(pool, "%s%s", dc_text_get(&text), rest);
    dc_text_free(&text);
    return filled;
}

bool dc_is_output_name(const dc_operation *op, const char *name) {
    for (const dc_array_schema *output = op->outputs; output->name; output++)
        if (strcmp(output->name, name) == 0)
            return true;
    return op->opaque && (strcmp(name, "out") == 0 || strncmp(name, "out_", 4) == 0);
}

/* The names that a command may use, and before `required` those that it must. */
typedef struct vocabulary {
    dc_items names;
    int required;
} vocabulary;

static dc_status add_name(dc_pool *pool, vocabulary *v, const char *name, dc_error *error) {
    return dc_items_intern(pool, &v->names, &name, error);
}

static dc_status add_names(dc_pool *pool, vocabulary *v, const dc_items *words, dc_error *error) {
    for (int i = 0; i < words->count; i++)
        DC_TRY(add_name(pool, v, ((dc_word *)words->at[i])->name, error));
    return DC_OK;
}

static bool is_given(const dc_items *words, const char *name) {
    for (int i = 0; i < words->count; i++)
        if (strcmp(((dc_word *)words->at[i])->name, name) == 0)
            return true;
    return false;
}

static dc_status list_names(dc_pool *pool, const dc_selection *selection, const dc_operation *op,
                            vocabulary *v, dc_error *error) {
    static const char *const always[] = {"workers", "seed", "dtype", "reduce"};
    for (const dc_array_schema *array = op->arrays; array->name; array++)
        DC_TRY(array->optional ? DC_OK : add_name(pool, v, array->name, error));
    if (op->opaque) {
        DC_TRY(add_names(pool, v, &selection->arrays, error));
        DC_TRY(add_names(pool, v, &selection->params, error));
        DC_TRY(selection->inputs.count ? add_name(pool, v, "values", error) : DC_OK);
        for (int i = 0; i < v->names.count; i++)
            if (dc_is_output_name(op, v->names.at[i]))
                return DC_BAD(error,
                              "'%s' names an output of a command, so an input needs another name",
                              (char *)v->names.at[i]);
    }
    /* They change from one standard input to the next. */
    for (const dc_param_schema *param = op->params;
         param->name && !selection->arrays.count && !selection->inputs.count; param++)
        DC_TRY(param->optional || is_given(&selection->params, param->name)
                   ? DC_OK
                   : add_name(pool, v, param->name, error));
    DC_TRY(add_name(pool, v, "out", error));
    v->required = v->names.count;
    for (const dc_array_schema *array = op->arrays; array->name; array++)
        DC_TRY(add_name(pool, v, array->name, error));
    for (const dc_array_schema *output = op->outputs; output->name; output++)
        DC_TRY(add_name(pool, v, output->name, error));
    for (const dc_param_schema *param = op->params; param->name; param++)
        DC_TRY(add_name(pool, v, param->name, error));
    for (int i = 0; i < DC_COUNT(always); i++)
        DC_TRY(add_name(pool, v, always[i], error));
    return add_names(pool, v, &selection->options, error);
}

/* Lists the known names that a word uses. Other braces inside a word may be a script's own. */
static dc_status read_word(const char *word, const dc_operation *op, const char *const *known,
                           dc_text *used, bool *is_plain, dc_error *error) {
    *is_plain = true;
    for (placeholder p = {.end = word}; next_placeholder(word, p.end, &p);) {
        int index;
        dc_status status = dc_is_output_name(op, p.name)
                               ? DC_OK
                               : dc_parse_name("name in braces", p.name, known, &index, error);
        if (status != DC_OK && p.start == word && !*p.end)
            return status;
        if (status == DC_OK && !dc_in_list(dc_text_get(used), p.name))
            dc_text_add(used, "%s%s", used->length ? "," : "", p.name);
        *is_plain &= status != DC_OK;
    }
    return DC_OK;
}

/* Its words without placeholders name a command. */
static void name_kernel(const dc_text *plain, dc_kernel_info *kernel) {
    const char *text = dc_text_get(plain);
    int length = 0;
    while (length < LONG_NAME && (unsigned char)text[length] >= ' ')
        length++;
    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    dc_print(kernel->name, sizeof kernel->name, "%.*s", length, text);
    if (text[length] || !length)
        dc_append(kernel->name, sizeof kernel->name, "... ", "%.8s",
                  dc_hash_hex(kernel->plugin_hash).text);
}

static dc_status read_words(dc_pool *pool, const vocabulary *v, const dc_operation *op,
                            dc_kernel_info *kernel, dc_error *error) {
    const char *const *known = (const char *const *)dc_command_vector(pool, &v->names);
    dc_text used = {0};
    dc_text plain = {0};
    dc_status status = known ? DC_OK : DC_NO_MEMORY(error);
    for (const char *const *word = kernel->command; status == DC_OK && *word; word++) {
        bool is_plain;
        status = read_word(*word, op, known, &used, &is_plain, error);
        if (is_plain)
            dc_text_add(&plain, "%s%s", plain.length ? " " : "", *word);
        kernel->plugin_hash = dc_hash_text(kernel->plugin_hash, *word);
    }
    name_kernel(&plain, kernel);
    kernel->needs =
        used.failed || plain.failed ? NULL : dc_pool_print(pool, "%s", dc_text_get(&used));
    dc_text_free(&used);
    dc_text_free(&plain);
    return status != DC_OK || kernel->needs ? status : DC_NO_MEMORY(error);
}

/* Whether other placeholders do the work of one that the command lacks. */
static bool is_implied(const char *name, const dc_operation *op, const char *needs) {
    if (strcmp(name, "size") == 0)
        return dc_in_list(needs, "initial");
    bool names_all = op->sparse && strcmp(name, "out") == 0;
    for (const dc_array_schema *output = op->outputs; output->name; output++)
        names_all &= dc_in_list(needs, output->name);
    return names_all;
}

static dc_status check_required(const vocabulary *v, const dc_operation *op,
                                const dc_kernel_info *kernel, dc_error *error) {
    char all[300] = "";
    const char *lacking = NULL;
    for (int i = 0; i < v->required; i++) {
        dc_append(all, sizeof all, " ", "{%s}", (char *)v->names.at[i]);
        if (!lacking && !is_implied(v->names.at[i], op, kernel->needs) &&
            !dc_in_list(kernel->needs, v->names.at[i]))
            lacking = v->names.at[i];
    }
    if (op->sparse)
        dc_append(all, sizeof all, ", ", "or {indptr} {indices} {data} in place of {out}");
    return lacking ? DC_BAD(error,
                            "the command does not name {%s}, and %s needs %s. To repeat a program "
                            "as it is, use `detcheck exec`",
                            lacking, kernel->op, all)
                   : DC_OK;
}

dc_status dc_read_command(dc_pool *pool, const dc_selection *selection, const dc_operation *op,
                          bool bisecting, dc_kernel_info *kernel, dc_error *error) {
    dc_items words = {0};
    vocabulary v = {0};
    if (selection->line)
        DC_TRY(dc_split_command(pool, selection->line, &words, error));
    for (int i = 0; i < selection->command.count; i++)
        DC_TRY(
            dc_items_add(pool, &words, (char *)((dc_word *)selection->command.at[i])->text, error));
    kernel->form = DC_FORM_COMMAND;
    kernel->directory = selection->directory;
    if (!(kernel->command = (const char *const *)dc_command_vector(pool, &words)))
        return DC_NO_MEMORY(error);
    DC_TRY(dc_excuse_unbuilt(bisecting, dc_child_check(kernel->command, kernel->directory, error)));
    DC_TRY(list_names(pool, selection, op, &v, error));
    DC_TRY(read_words(pool, &v, op, kernel, error));
    for (int i = 0; i < selection->options.count; i++) {
        const char *name = ((dc_word *)selection->options.at[i])->name;
        if (dc_in_list(kernel->needs, name) && !dc_in_list(kernel->options, name))
            dc_append(kernel->options, sizeof kernel->options, ",", "%s", name);
    }
    return check_required(&v, op, kernel, error);
}
