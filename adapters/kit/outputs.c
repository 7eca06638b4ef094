#include "adapters/kit/outputs.h"

#include "adapters/files/forms.h"
#include "adapters/files/recorded.h"
#include "verifier/base/system.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#define DIGITS "0123456789"

enum { MOST_DIGITS = 18 };

typedef struct file_name {
    char call[NAME_MAX + 1];
    bool is_snapshot;
    int64_t number;
    int member;
} file_name;

/* The operation's outputs, then "count", then NULL. */
static const char *member_name(const dc_operation *op, int member) {
    if (member >= DC_COUNT(op->outputs) || (member && !op->outputs[member - 1].name))
        return NULL;
    return op->outputs[member].name ? op->outputs[member].name : "count";
}

/* Moves past ".WORD" if the name goes on with that and a dot. */
static bool skip_word(const char **rest, const char *word) {
    size_t length = strlen(word);
    bool matches =
        **rest == '.' && strncmp(*rest + 1, word, length) == 0 && (*rest)[length + 1] == '.';
    *rest += matches ? length + 1 : 0;
    return matches;
}

/* Likewise for ".PREFIX123". */
static bool skip_number(const char **rest, const char *prefix, int64_t *number) {
    if (**rest != '.' || strncmp(*rest + 1, prefix, strlen(prefix)) != 0)
        return false;
    const char *digits = *rest + 1 + strlen(prefix);
    size_t length = strspn(digits, DIGITS);
    if (!length || length > MOST_DIGITS || digits[length] != '.')
        return false;
    *number = strtoll(digits, NULL, 10);
    *rest = digits + length;
    return true;
}

static bool parse_name(const dc_operation *op, const char *name, file_name *parsed) {
    const char *rest = name + strcspn(name, ".");
    *parsed = (file_name){.number = 1};
    dc_print(parsed->call, sizeof parsed->call, "%.*s", (int)(rest - name), name);
    if (!skip_number(&rest, "", &parsed->number))
        parsed->is_snapshot = skip_number(&rest, "step", &parsed->number);
    for (int member = 0; member_name(op, member); member++)
        if (skip_word(&rest, member_name(op, member))) {
            parsed->member = member;
            break;
        }
    return *rest && rest[1 + strspn(rest + 1, DIGITS)] && !strchr(rest + 1, '.');
}

static dc_status add_file(dc_pool *pool, dc_items *outputs, const file_name *name, const char *path,
                          dc_error *error) {
    int at = outputs->count;
    while (at > 0 && ((dc_kit_output *)outputs->at[at - 1])->number >= name->number)
        at--;
    if (at == outputs->count || ((dc_kit_output *)outputs->at[at])->number != name->number) {
        dc_kit_output *added = dc_pool_copy(pool, &(dc_kit_output){name->number}, sizeof *added);
        DC_TRY(dc_items_add(pool, outputs, added, error));
        for (int i = outputs->count - 1; i > at; i--)
            outputs->at[i] = outputs->at[i - 1];
        outputs->at[at] = added;
    }
    /* One run in two forms would pass for two equal repetitions. */
    const char **slot = &((dc_kit_output *)outputs->at[at])->paths[name->member];
    if (*slot)
        return DC_BAD(error, "%s and %s stand for the same output; keep one", *slot, path);
    *slot = path;
    return DC_OK;
}

static dc_status assign(dc_kit *kit, const char *folder, const char *entry, dc_error *error) {
    const char *path = dc_pool_print(kit->pool, "%s/%s", folder, entry);
    dc_kit_call *call = NULL;
    file_name name;
    struct stat facts;
    if (!path)
        return DC_NO_MEMORY(error);
    bool is_well_formed = parse_name(kit->op, entry, &name);
    for (int i = 0; is_well_formed && !call && i < kit->cases.count; i++)
        call = dc_kit_find_call(kit->cases.at[i], name.call);
    if (!call)
        return DC_BAD(
            error,
            "%s is the output of no call. Name each as in the first column of " DC_KIT_LIST
            ", followed by the repetition and the form, as in 01-input.1.npy",
            path);
    if (stat(path, &facts) != 0)
        return DC_BECAUSE(error, errno, "%s", path);
    if (!S_ISREG(facts.st_mode))
        return DC_BAD(error, "%s is not a plain file", path);
    if (name.is_snapshot && (!kit->op->on_grid || call->kind != DC_CALL_INPUT))
        return DC_BAD(error, "%s: only the input of a stencil or a wave has snapshots", path);
    return add_file(kit->pool, name.is_snapshot ? &call->snapshots : &call->outputs, &name, path,
                    error);
}

dc_status dc_kit_find_outputs(dc_kit *kit, dc_error *error) {
    const char *folder = dc_kit_path(kit, DC_KIT_OUTPUTS);
    struct dirent **entries = NULL;
    if (!folder)
        return DC_NO_MEMORY(error);
    int count = scandir(folder, &entries, NULL, versionsort);
    /* Archives and repositories drop an empty folder. */
    dc_status status =
        count >= 0 || errno == ENOENT ? DC_OK : DC_BECAUSE(error, errno, "%s", folder);
    for (int i = 0; i < count; i++) {
        if (status == DC_OK && *entries[i]->d_name != '.')
            status = assign(kit, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

/* A control is judged by its bits, so text must identify them. Floats that are printed in full,
 * such as a control's 542, only look short. */
static dc_status check_digits(dc_dtype dtype, const char *warning, bool is_round, dc_error *error) {
    return *warning && !(is_round && dc_types[dtype].is_float) ? DC_BAD(error, "%s", warning)
                                                               : DC_OK;
}

static dc_status read_first(const dc_problem *problem, const char *path,
                            const dc_selection *selection, dc_arrays *arrays, dc_error *error) {
    dc_reading reading = {selection};
    DC_TRY(dc_recorded_read(problem, &(dc_word){.text = path}, &reading, arrays, error));
    return check_digits(problem->dtype, reading.printing.warning, reading.printing.is_round, error);
}

static dc_status read_member(const char *path, const dc_wanted *wanted, dc_arrays *given,
                             dc_error *error) {
    dc_file file;
    dc_array array;
    dc_digits digits = {0};
    char warning[400] = "";
    dc_status status = dc_file_open(&file, path, error);
    if (status == DC_OK)
        status = dc_file_read(&file, wanted, &array, &digits, error);
    dc_file_close(&file);
    DC_TRY(status);
    dc_arrays_put(given, &array, true);
    if (dc_is_blurred(digits, &array))
        dc_warn_of_digits(path, digits, array.dtype, warning, sizeof warning);
    return check_digits(array.dtype, warning, digits.is_round, error);
}

static dc_status add_members(const dc_problem *problem, const dc_kit_output *output,
                             const dc_selection *selection, dc_arrays *given, dc_error *error) {
    const dc_array one = dc_vector("count", DC_I64, 1);
    bool sparse = problem->op->sparse;
    for (int member = !sparse; member_name(problem->op, member); member++) {
        const char *name = member_name(problem->op, member);
        const char *path = output->paths[member];
        bool is_count = strcmp(name, "count") == 0;
        bool integers = is_count || dc_operation_output(problem->op, name)->integers;
        const dc_array *like = sparse ? dc_arrays_find(&problem->outputs, name) : given->items;
        if (!path)
            continue;
        if (dc_arrays_find(given, name))
            return DC_BAD(error, "%s and %s both hold '%s'; keep one", output->paths[0], path,
                          name);
        if (is_count ? problem->capacity < 0 : !dc_arrays_find(&problem->outputs, name))
            return DC_BAD(error, "%s: this call has no output '%s'", path, name);
        /* The length of `out` tells how wide raw integers are. */
        dc_wanted wanted = {.name = name,
                            .dtype = integers ? DC_DTYPE_NONE : problem->dtype,
                            .integers = integers,
                            .selection = is_count ? NULL : selection,
                            .alias = "out",
                            .like = is_count ? &one : like};
        DC_TRY(read_member(path, &wanted, given, error));
    }
    return DC_OK;
}

dc_status dc_kit_read_output(const dc_problem *problem, const dc_kit_output *output,
                             const dc_selection *selection, dc_arrays *arrays, dc_error *error) {
    const char *other = NULL;
    for (int member = 1; member < DC_COUNT(output->paths); member++)
        other = other ? other : output->paths[member];
    if (!other)
        return read_first(problem, output->paths[0], selection, arrays, error);
    if (!output->paths[0])
        return DC_BAD(error, "%s has no file for `%s` beside it", other,
                      problem->op->outputs[0].name);
    dc_arrays given = {0};
    /* No part of a sparse matrix can be judged alone, so its first is read like the others. */
    dc_status status = problem->op->sparse
                           ? DC_OK
                           : read_first(problem, output->paths[0], selection, &given, error);
    if (status == DC_OK)
        status = add_members(problem, output, selection, &given, error);
    if (status == DC_OK)
        status = dc_at(other, dc_recorded_take(problem, &given, arrays, error), error);
    dc_arrays_free(&given);
    return status == DC_BROKEN ? DC_BAD_INPUT : status;
}
