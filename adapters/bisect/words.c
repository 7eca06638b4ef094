#include "adapters/bisect/words.h"

#include "adapters/api/command.h"
#include "adapters/programs/programs.h"

#define ROOT "{root}"
#define ROOT_VARIABLE "DETCHECK_ROOT"

char *dc_trees_fill(const dc_trees *trees, dc_pool *pool, const char *word) {
    char workers[16];
    dc_print(workers, sizeof workers, "%d", trees->workers);
    const char *values[] = {"root", trees->repository->root, "workers", workers};
    return dc_fill_placeholders(pool, word, &(dc_items){(void **)values, DC_COUNT(values)});
}

/* The path reaches the shell as a variable, so none of its characters is syntax. How that is
 * written depends on the quotes around it. */
static char *fill_line(dc_pool *pool, const char *line) {
    dc_text text = {0};
    char quote = 0;
    while (*line) {
        int length = 1 + (*line == '\\' && line[1] && quote != '\'');
        if (strncmp(line, "$" ROOT, strlen("$" ROOT)) == 0)
            length = (int)strlen("$" ROOT);
        if (strncmp(line, ROOT, strlen(ROOT)) == 0) {
            length = (int)strlen(ROOT);
            dc_text_add(&text, "%s",
                        quote == '"'    ? "${" ROOT_VARIABLE "}"
                        : quote == '\'' ? "'\"$" ROOT_VARIABLE "\"'"
                                        : "\"$" ROOT_VARIABLE "\"");
        } else {
            dc_text_add(&text, "%.*s", length, line);
        }
        if (quote ? *line == quote : *line == '"' || *line == '\'')
            quote = (char)(quote ? 0 : *line);
        line += length;
    }
    return dc_pool_take(pool, &text);
}

static dc_status read_build(dc_trees *trees, const char *line, dc_error *error) {
    const char *root = dc_pool_print(trees->pool, ROOT_VARIABLE "=%s", trees->repository->root);
    const char *filled = fill_line(trees->pool, line);
    if (root && filled)
        trees->build = dc_detached_words(trees->pool, DC_WORDS(root, "sh", "-c", filled));
    return trees->build ? DC_OK : DC_NO_MEMORY(error);
}

/* A relative path can only be checked in a tree, and an absolute one after a build. */
static dc_status check_program(dc_trees *trees, const char *const *words, dc_error *error) {
    const char *const *name = words;
    while (*name && dc_is_assignment(*name))
        name++;
    if (*name && **name == '/')
        dc_print(trees->program.text, sizeof trees->program.text, "%s", *name);
    else if (*name && strchr(*name, '/'))
        return DC_OK;
    else if (*name && !dc_find_program(*name, &trees->program))
        trees->program = (dc_path){""};
    return *name && **name == '/' && trees->build ? DC_OK : dc_child_check(words, NULL, error);
}

dc_status dc_trees_read_words(dc_trees *trees, const dc_request *request, dc_error *error) {
    const char *root = trees->repository->root;
    dc_items words = {0};
    for (int i = 0; i < request->flags.command.count; i++) {
        const char *word = ((const dc_word *)request->flags.command.at[i])->text;
        if (strstr(word, "{workers}") && !trees->workers)
            return DC_BAD(error, "{workers} needs --workers");
        if (strncmp(word, root, strlen(root)) == 0 && word[strlen(root)] == '/')
            dc_trees_note(trees, "%s is in your checkout, and so the same at every commit", word);
        DC_TRY(dc_items_add(trees->pool, &words, dc_trees_fill(trees, trees->pool, word), error));
    }
    const char *const *command = (const char *const *)dc_command_vector(trees->pool, &words);
    trees->command = command ? dc_detached_words(trees->pool, command) : NULL;
    if (!trees->command)
        return DC_NO_MEMORY(error);
    if (request->build)
        DC_TRY(read_build(trees, request->build, error));
    return check_program(trees, command, error);
}
