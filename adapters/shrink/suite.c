#include "adapters/shrink/suite.h"

#include "adapters/api/command.h"
#include "adapters/api/home.h"
#include "adapters/files/replace.h"
#include "verifier/suite/rerun.h"

#include <errno.h>
#include <unistd.h>

/* A path that holds in the folder: relative if the file lies in it, and otherwise absolute. Only
 * its folders are resolved, since a link to the file may be meant to change. */
static dc_status anchor(dc_pool *pool, const char *folder, const char **path, dc_error *error) {
    char inside[PATH_MAX];
    char parent[PATH_MAX];
    if (!*path)
        return DC_OK;
    const char *slash = strrchr(*path, '/');
    const char *name = slash ? slash + 1 : *path;
    const char *given = dc_pool_print(pool, "%.*s.", (int)(name - *path), *path);
    if (!given || !realpath(given, parent) || !realpath(folder, inside))
        return DC_CANNOT(error, "cannot find %s: %s", *path, strerror(errno));
    size_t length = strlen(inside);
    bool lies_inside = strncmp(parent, inside, length) == 0 && strchr("/", parent[length]);
    *path = lies_inside ? dc_pool_print(pool, ".%s/%s", parent + length, name)
                        : dc_pool_print(pool, "%s/%s", parent, name);
    return *path ? DC_OK : DC_NO_MEMORY(error);
}

/* A launcher starts in the working folder, and may be a script there. */
static dc_status anchor_launcher(dc_pool *pool, const char **launcher, dc_error *error) {
    char here[PATH_MAX];
    dc_text line = {0};
    size_t length = *launcher ? strcspn(*launcher, " \t'\"\\={") : 0;
    if (!length || **launcher == '/' || !memchr(*launcher, '/', length) ||
        (*launcher)[length] == '=' || !getcwd(here, sizeof here))
        return DC_OK;
    dc_text_add_word(&line, here);
    *launcher = line.failed ? NULL : dc_pool_print(pool, "%s/%s", line.data + 1, *launcher);
    dc_text_free(&line);
    return *launcher ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_shrunk_command(dc_pool *pool, const dc_sample *sample, const char *folder,
                            dc_text *command, dc_error *error) {
    const dc_arrays *inputs = &dc_sample_problem(sample)->inputs;
    const char *origins[2 * DC_MAX_ARRAYS + 1] = {0};
    char directory[PATH_MAX];
    dc_source source = sample->source;
    dc_kernel_info kernel = *sample->c.kernel;
    dc_case c = sample->c;
    c.source = &source;
    c.kernel = &kernel;
    source.origins = origins;
    for (ptrdiff_t i = 0; i < inputs->count; i++) {
        origins[2 * i] = inputs->items[i].name;
        if (!(origins[2 * i + 1] =
                  dc_pool_print(pool, "%s%s%s.npy", kernel.function ? folder : "",
                                kernel.function ? "/" : "", inputs->items[i].name)))
            return DC_NO_MEMORY(error);
    }
    if (kernel.command) {
        if (!realpath(kernel.directory ? kernel.directory : ".", directory))
            return DC_CANNOT(error, "cannot find the command's folder: %s", strerror(errno));
        kernel.directory = dc_same_file(directory, folder) ? NULL : directory;
    }
    if (!kernel.shipped)
        DC_TRY(anchor(pool, folder, &kernel.plugin, error));
    if (c.site.job.program) {
        DC_TRY(anchor(pool, folder, &c.regimen.scratch, error));
        DC_TRY(anchor_launcher(pool, &c.regimen.launcher, error));
    }
    dc_rerun_command(&(dc_request){.program = "detcheck"}, &c, command);
    return command->failed ? DC_NO_MEMORY(error) : DC_OK;
}

/* The length of a character that YAML does not take as it is, or reads as a line break; else 0. */
static int special_character(const unsigned char *at, unsigned *code) {
    *code = at[0];
    if (at[0] < ' ' || at[0] == 0x7f)
        return 1;
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) {
        *code = at[1];
        return 2;
    }
    if (at[0] >> 4 != 0xe || !at[1] || !at[2])
        return 0;
    *code = (at[0] & 0xfU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
    return *code == 0x2028 || *code == 0x2029 || *code == 0xfeff || *code >= 0xfffe ? 3 : 0;
}

static void add_scalar(dc_text *suite, const char *word, size_t length) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    if (length && strspn(word, plain) >= length && *word != '-' &&
        strncasecmp(word, "null", 4) != 0) {
        dc_text_add(suite, "%.*s", (int)length, word);
        return;
    }
    dc_text_add(suite, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned code;
        int bytes = special_character((const unsigned char *)word + i, &code);
        if (bytes)
            dc_text_add(suite, "\\u%04x", code);
        else
            dc_text_add(suite, "%s%c", strchr("\"\\", word[i]) ? "\\" : "", word[i]);
        i += bytes ? (size_t)bytes - 1 : 0;
    }
    dc_text_add(suite, "\"");
}

/* Takes the options of one name from `at` on, and returns where the next begins. */
static int add_key(char *const *words, int at, dc_text *suite) {
    const char *option = words[at];
    bool is_mapping = dc_in_list("--array,--param,--option", option);
    bool is_list = strcmp(option, "--batch") == 0;
    dc_text_add(suite, "%s: %s", option + 2, is_mapping ? "{" : is_list ? "[" : "");
    for (int first = at; words[at] && strcmp(words[at], option) == 0; at += 2) {
        const char *value = words[at + 1];
        dc_text_add(suite, "%s", at > first ? ", " : "");
        if (is_mapping) {
            add_scalar(suite, value, strcspn(value, "="));
            dc_text_add(suite, ": ");
            value += strcspn(value, "=") + 1;
        }
        add_scalar(suite, value, strlen(value));
    }
    dc_text_add(suite, "%s\n", is_mapping ? "}" : is_list ? "]" : "");
    return at;
}

dc_status dc_suite_of_command(dc_pool *pool, const char *command, dc_text *suite, dc_error *error) {
    dc_items list = {0};
    DC_TRY(dc_split_command(pool, command, &list, error));
    char **words = dc_command_vector(pool, &list);
    int at = 2;
    if (!words)
        return DC_NO_MEMORY(error);
    while (words[at] && strcmp(words[at], "--") != 0)
        at = add_key(words, at, suite);
    for (int first = at + 1, i = first; words[at] && words[i]; i++) {
        dc_text_add(suite, "%s", i == first ? "command: [" : ", ");
        add_scalar(suite, words[i], strlen(words[i]));
        dc_text_add(suite, "%s", words[i + 1] ? "" : "]\n");
    }
    return suite->failed ? DC_NO_MEMORY(error) : DC_OK;
}
