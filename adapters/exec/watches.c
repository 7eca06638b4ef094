#include "adapters/exec/watches.h"

#include "adapters/api/command.h"
#include "verifier/base/system.h"
#include "verifier/suite/selection.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ORIGINAL_SUFFIX ".detcheck-original"

enum { MOST_LINKS = 40, COARSEST_CLOCK_SECONDS = 2 };

/* Unlike realpath, it takes a file, or a link to one, that does not exist yet. */
static dc_path resolve(const char *name) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s", name);
    for (int links = 0; links < MOST_LINKS; links++) {
        dc_path parts[2] = {path, path};
        dc_path folder;
        dc_path target = {""};
        if (!realpath(dirname(parts[0].text), folder.text))
            break;
        dc_print(path.text, sizeof path.text, "%s/%s", folder.text, basename(parts[1].text));
        if (readlink(path.text, target.text, sizeof target.text - 1) < 0)
            break;
        dc_print(path.text, sizeof path.text, "%s/%s", *target.text == '/' ? "" : folder.text,
                 target.text);
    }
    return path;
}

const dc_watch *dc_watches_find(const dc_watches *watches, const char *path) {
    dc_path resolved = resolve(path);
    for (int i = 0; i < watches->files.count; i++)
        if (strcmp(((dc_watch *)watches->files.at[i])->path, resolved.text) == 0)
            return watches->files.at[i];
    return NULL;
}

static dc_status add_watch(dc_pool *pool, const char *name, dc_watches *watches, dc_error *error) {
    struct stat facts;
    dc_path path = resolve(name);
    dc_watch watch = {name, dc_pool_print(pool, "%s", path.text),
                      dc_pool_print(pool, "%s" ORIGINAL_SUFFIX, path.text)};
    if (!watch.path || !watch.original)
        return DC_NO_MEMORY(error);
    if (lstat(watch.original, &facts) == 0)
        return DC_BAD(error,
                      "%s holds what %s was before a `detcheck exec` that is still running, or was "
                      "cut off; move it back or remove it",
                      watch.original, name);
    bool exists = stat(name, &facts) == 0;
    if (!exists && errno != ENOENT)
        return DC_BECAUSE(error, errno, "cannot watch %s", name);
    if (exists && !S_ISREG(facts.st_mode))
        return DC_BAD(error, "cannot watch %s: it is %s", name,
                      S_ISDIR(facts.st_mode) ? "a folder; give each of its files a --watch"
                                             : "no regular file");
    if (exists && (access(name, R_OK) != 0 || access(dirname(path.text), W_OK) != 0))
        return DC_BAD(error, "cannot watch %s without keeping a copy beside it: %s", name,
                      strerror(errno));
    watch.original = exists ? watch.original : NULL;
    return dc_items_add(pool, &watches->files, dc_pool_copy(pool, &watch, sizeof watch), error);
}

dc_status dc_watches_open(dc_pool *pool, const dc_items *words, dc_watches *watches,
                          dc_error *error) {
    for (int i = 0; i < words->count; i++) {
        const char *name = ((const dc_word *)words->at[i])->text;
        if (!dc_watches_find(watches, name))
            DC_TRY(add_watch(pool, name, watches, error));
    }
    return DC_OK;
}

/* The pipe's writing end stays open in the program too, so that the restorer outwaits that. */
static dc_status spawn_restorer(dc_watches *watches, char *const *words, dc_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int ends[2];
    if (!words || pipe2(ends, O_CLOEXEC) != 0)
        return DC_CANNOT(error, "cannot guard the watched files: %s", strerror(errno));
    posix_spawn_file_actions_init(&actions);
    int failure = posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    if (!failure)
        failure = posix_spawn(&watches->restorer, *words, &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (failure) {
        watches->restorer = 0;
        close(ends[1]);
        return DC_CANNOT(error, "cannot start %s: %s", *words, strerror(failure));
    }
    watches->lifeline = ends[1];
    fcntl(watches->lifeline, F_SETFD, 0);
    return DC_OK;
}

static dc_status start_restorer(dc_pool *pool, dc_watches *watches, dc_error *error) {
    dc_items words = {0};
    DC_TRY(dc_items_add(pool, &words, dc_pool_print(pool, "%s", dc_home("restorer").text), error));
    for (int i = 0; i < watches->files.count; i++) {
        const dc_watch *watch = watches->files.at[i];
        if (!watch->original)
            continue;
        DC_TRY(dc_items_add(pool, &words, (char *)watch->original, error));
        DC_TRY(dc_items_add(pool, &words, (char *)watch->path, error));
    }
    return words.count > 1 ? spawn_restorer(watches, dc_command_vector(pool, &words), error)
                           : DC_OK;
}

static bool copy_content(int from, int to) {
    char block[1 << 16];
    ssize_t got;
    for (off_t offset = 0; (got = pread(from, block, sizeof block, offset)) > 0; offset += got)
        for (ssize_t done = 0, put; done < got; done += put)
            if ((put = write(to, block + done, (size_t)(got - done))) < 0)
                return false;
    return got == 0;
}

/* One that is dated back shows any write by its time, however coarse the clock. */
static bool copy_original(dc_watch *watch, const char *path, bool dated_back) {
    struct stat facts;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool copied = fstat(watch->held, &facts) == 0 && copy_content(watch->held, file);
    if (copied) {
        time_t latest = facts.st_mtime < time(NULL) ? facts.st_mtime : time(NULL);
        struct timespec earlier = {latest - COARSEST_CLOCK_SECONDS - 1};
        fchmod(file, facts.st_mode & 0777);
        copied = futimens(file, (struct timespec[]){facts.st_atim,
                                                    dated_back ? earlier : facts.st_mtim}) == 0;
    }
    return close(file) == 0 && copied && stat(path, &watch->before) == 0;
}

static dc_status reset(dc_watch *watch, dc_error *error) {
    if (watch->original && !watch->set_aside) {
        watch->held = open(watch->path, O_RDONLY | O_CLOEXEC);
        watch->set_aside = watch->held >= 0 && rename(watch->path, watch->original) == 0;
        if (!watch->set_aside) {
            dc_error_set(error, "cannot set %s aside: %s", watch->name, strerror(errno));
            if (watch->held >= 0)
                close(watch->held);
            return DC_UNABLE;
        }
    }
    if ((unlink(watch->path) != 0 && errno != ENOENT) ||
        (watch->original && !copy_original(watch, watch->path, true)))
        return DC_CANNOT(error, "cannot prepare %s for a repetition: %s", watch->name,
                         strerror(errno));
    return DC_OK;
}

dc_status dc_watches_reset(dc_watches *watches, dc_error *error) {
    dc_pool pool = {0};
    dc_status status = watches->restorer ? DC_OK : start_restorer(&pool, watches, error);
    dc_pool_free(&pool);
    for (int i = 0; status == DC_OK && i < watches->files.count; i++)
        status = reset(watches->files.at[i], error);
    return status;
}

bool dc_watch_was_written(const dc_watch *watch) {
    const struct stat *before = &watch->before;
    struct stat now;
    return stat(watch->path, &now) == 0 &&
           (!watch->original || now.st_ino != before->st_ino || now.st_size != before->st_size ||
            now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

dc_status dc_watches_restore(dc_watches *watches, dc_error *error) {
    dc_status status = DC_OK;
    for (int i = 0; i < watches->files.count; i++) {
        dc_watch *watch = watches->files.at[i];
        if (!watch->set_aside)
            continue;
        if ((access(watch->original, F_OK) != 0 && !copy_original(watch, watch->original, false)) ||
            rename(watch->original, watch->path) != 0)
            status = DC_CANNOT(error, "cannot put %s back as %s: %s", watch->original, watch->name,
                               strerror(errno));
        close(watch->held);
        watch->set_aside = false;
    }
    if (watches->restorer) {
        kill(watches->restorer, SIGKILL);
        while (waitpid(watches->restorer, NULL, 0) < 0 && errno == EINTR)
            continue;
        close(watches->lifeline);
        watches->restorer = 0;
    }
    return status;
}
