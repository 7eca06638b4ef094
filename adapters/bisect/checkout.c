#include "adapters/bisect/checkout.h"

#include "adapters/jobs/folder.h"

#include <detcheck/base/text.h>

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUBMODULE_MODE "160000 "

typedef struct checkout {
    dc_pool *pool;
    const dc_repository *repository;
    const char *folder;
    dc_items *empty;
} checkout;

static dc_path join(const char *folder, const char *name) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static bool has(const char *folder, const char *name) {
    return access(join(folder, name).text, F_OK) == 0;
}

static dc_status write_lines(const char *folder, const char *name, const char *lines,
                             dc_error *error) {
    if (!lines || !*lines)
        return DC_OK;
    dc_path path = join(folder, name);
    FILE *file = fopen(path.text, "we");
    bool written = file && fputs(lines, file) >= 0 &&
                   (lines[strlen(lines) - 1] == '\n' || fputc('\n', file) >= 0);
    if (file)
        written &= fclose(file) == 0;
    return written ? DC_OK : DC_CANNOT(error, "cannot write %s: %s", path.text, strerror(errno));
}

/* `stores` has a folder of objects on each line. */
static dc_status start_repository(const checkout *c, const char *folder, const char *stores,
                                  dc_error *error) {
    DC_TRY(dc_git(c->pool, folder,
                  DC_WORDS("init", "-q", "--template=", "--object-format", c->repository->format),
                  NULL, error));
    return write_lines(folder, ".git/objects/info/alternates", stores, error);
}

static dc_status switch_to(const checkout *c, const char *folder, const char *hash,
                           dc_error *error) {
    char *lost;
    DC_TRY(dc_git(c->pool, folder,
                  DC_WORDS("checkout", "-q", "--detach", "--no-recurse-submodules", hash), NULL,
                  error));
    /* Some versions of git succeed without a file that they could not read. */
    DC_TRY(dc_git(c->pool, folder, DC_WORDS("ls-files", "--deleted"), &lost, error));
    return *lost ? DC_CANNOT(error,
                             "the repository lacks the content of %.*s, as a partial clone may",
                             (int)strcspn(lost, "\n"), lost)
                 : DC_OK;
}

static bool add_store(const char *folder, dc_text *stores) {
    bool is_store = has(folder, "HEAD") && has(folder, "objects");
    if (is_store)
        dc_text_add(stores, "%s/objects\n", folder);
    return is_store;
}

/* A submodule may have had another name or path at an old commit, so all of them lend objects. */
static void add_stores_under(const char *folder, dc_text *stores) {
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        dc_path path = join(folder, entry->d_name);
        if (!dc_in_list(".,..", entry->d_name) && entry->d_type != DT_LNK)
            add_stores_under(
                add_store(path.text, stores) ? join(path.text, "modules").text : path.text, stores);
    }
    if (entries)
        closedir(entries);
}

/* The repositories of a .gitmodules that lie on this machine. `users` is the folder of that file in
 * the user's checkout. */
static dc_status add_local_origins(const checkout *c, const char *folder, const char *users,
                                   dc_text *stores, dc_error *error) {
    char *lines = NULL;
    bool has_any;
    DC_TRY(dc_git_whether(c->pool, folder,
                          DC_WORDS("config", "-f", ".gitmodules", "--get-regexp", "\\.url$"),
                          &lines, &has_any, error));
    for (const char *line; (line = strsep(&lines, "\n"));) {
        const char *url = strstr(line, ".url ");
        url = url ? url + strlen(".url ") : "";
        url += strncmp(url, "file://", strlen("file://")) == 0 ? strlen("file://") : 0;
        dc_path origin = join(*url == '/' ? "" : users, url);
        if ((*url == '/' || *url == '.') && !add_store(origin.text, stores))
            add_store(join(origin.text, ".git").text, stores);
    }
    return DC_OK;
}

static dc_status fill_submodules(const checkout *c, const char *prefix, dc_error *error);

/* Both paths start from the top, and `prefix` is that of the repository that has the submodule. */
static dc_status fill_submodule(const checkout *c, const char *prefix, const char *path,
                                const char *hash, dc_error *error) {
    const dc_repository *repository = c->repository;
    dc_path folder = join(c->folder, path);
    dc_path users = join(repository->root, path);
    dc_text stores = {0};
    add_stores_under(join(repository->common, "modules").text, &stores);
    if (strcmp(repository->own, repository->common) != 0)
        add_stores_under(join(repository->own, "modules").text, &stores);
    add_store(join(users.text, ".git").text, &stores);
    add_stores_under(join(users.text, ".git/modules").text, &stores);
    dc_status status = add_local_origins(c, join(c->folder, prefix).text,
                                         join(repository->root, prefix).text, &stores, error);
    if (status == DC_OK)
        status = stores.failed ? DC_NO_MEMORY(error)
                               : start_repository(c, folder.text, dc_text_get(&stores), error);
    dc_text_free(&stores);
    DC_TRY(status);
    bool has_commit;
    DC_TRY(dc_git_whether(c->pool, folder.text, DC_WORDS("cat-file", "-e", hash), NULL, &has_commit,
                          error));
    if (has_commit) {
        DC_TRY(dc_at(path, switch_to(c, folder.text, hash, error), error));
        return fill_submodules(c, dc_pool_print(c->pool, "%s/", path), error);
    }
    if (has(users.text, ".git"))
        return DC_CANNOT(error, "the submodule %s lacks the commit %s; fetch it there", path, hash);
    dc_remove_folder(join(folder.text, ".git").text);
    return dc_items_add(c->pool, c->empty, (char *)path, error);
}

static dc_status fill_submodules(const checkout *c, const char *prefix, dc_error *error) {
    char *entries;
    if (!prefix)
        return DC_NO_MEMORY(error);
    dc_path folder = join(c->folder, prefix);
    if (!has(folder.text, ".gitmodules"))
        return DC_OK;
    DC_TRY(dc_git(c->pool, folder.text, DC_WORDS("ls-files", "--stage", "-z"), &entries, error));
    /* Each is "MODE HASH STAGE\tPATH" and a zero, and one more zero follows the last. */
    for (char *entry = entries, *next; *entry; entry = next) {
        next = entry + strlen(entry) + 1;
        if (strncmp(entry, SUBMODULE_MODE, strlen(SUBMODULE_MODE)) != 0)
            continue;
        char *hash = entry + strlen(SUBMODULE_MODE);
        const char *path = dc_pool_print(c->pool, "%s%s", prefix, hash + strcspn(hash, "\t") + 1);
        hash[strcspn(hash, " ")] = '\0';
        DC_TRY(path ? fill_submodule(c, prefix, path, hash, error) : DC_NO_MEMORY(error));
    }
    return DC_OK;
}

dc_status dc_check_out(dc_pool *pool, const dc_repository *repository, const char *hash,
                       const char *folder, dc_items *empty, dc_error *error) {
    checkout c = {pool, repository, folder, empty};
    DC_TRY(start_repository(&c, folder, join(repository->common, "objects").text, error));
    /* A build may ask `git describe` for its version. */
    DC_TRY(write_lines(folder, ".git/packed-refs", repository->tags, error));
    DC_TRY(write_lines(folder, ".git/shallow", repository->shallow, error));
    DC_TRY(switch_to(&c, folder, hash, error));
    return fill_submodules(&c, "", error);
}
