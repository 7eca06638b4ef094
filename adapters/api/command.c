#include "adapters/api/command.h"

#include <detcheck/base/text.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char spaces[] = " \t\r\n";

dc_status dc_split_command(dc_pool *pool, const char *line, dc_items *words, dc_error *error) {
    char *next = dc_pool_new(pool, strlen(line) + 1);
    int before = words->count;
    for (const char *at = line; *(at += strspn(at, spaces)); next++) {
        char quote = '\0';
        if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
            continue;
        }
        DC_TRY(dc_items_add(pool, words, next, error));
        for (; *at && (quote || !strchr(spaces, *at)); at++) {
            if (quote ? *at == quote : *at == '\'' || *at == '"')
                quote = (char)(quote ? '\0' : *at);
            else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\", at[1]))))
                *next++ = *++at;
            else
                *next++ = *at;
        }
        if (quote)
            return DC_BAD(error, "a quote is not closed in: %s", line);
    }
    return words->count > before ? DC_OK : DC_BAD(error, "the command is empty");
}

bool dc_is_assignment(const char *word) {
    size_t length = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return length && word[length] == '=';
}

char **dc_command_vector(dc_pool *pool, const dc_items *words) {
    char **vector = dc_pool_new(pool, sizeof *vector * ((size_t)words->count + 1));
    for (int i = 0; vector && i < words->count; i++)
        vector[i] = words->at[i];
    return vector;
}

static bool try_folder(const char *folder, int length, const char *name, dc_path *path) {
    char here[PATH_MAX] = "";
    struct stat facts;
    if ((length ? *folder : *name) != '/' && !getcwd(here, sizeof here))
        return false;
    dc_print(path->text, sizeof path->text, "%s%s%.*s%s%s", here, *here ? "/" : "", length, folder,
             length ? "/" : "", name);
    return stat(path->text, &facts) == 0 && S_ISREG(facts.st_mode) && access(path->text, X_OK) == 0;
}

bool dc_find_program(const char *name, dc_path *path) {
    const char *folders = getenv("PATH");
    if (strchr(name, '/'))
        return try_folder("", 0, name, path);
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        if (try_folder(folders, length, name, path))
            return true;
        if (!*(folders += length))
            return false;
    }
}

char *dc_replace_all(dc_pool *pool, const char *text, const char *from, const char *to) {
    dc_text result = {.failed = !text || !to};
    for (const char *at; !result.failed && (at = strstr(text, from)); text = at + strlen(from))
        dc_text_add(&result, "%.*s%s", (int)(at - text), text, to);
    char *copy = result.failed ? NULL : dc_pool_print(pool, "%s%s", dc_text_get(&result), text);
    dc_text_free(&result);
    return copy;
}
