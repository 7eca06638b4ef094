#include "adapters/jobs/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Bounds the stack. A path cannot name anything much deeper. */
enum { MOST_DEPTH = 1000 };

static void remove_entry(int parent, const char *name, dev_t device, int depth);

static void empty(int folder, dev_t device, int depth) {
    _Alignas(struct dirent64) char entries[1024];
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < bytes;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_entry(folder, entry->d_name, device, depth);
            at += entry->d_reclen;
        }
}

static void remove_entry(int parent, const char *name, dev_t device, int depth) {
    struct stat facts;
    if (unlinkat(parent, name, 0) == 0)
        return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0) {
        if (depth < MOST_DEPTH && fstat(folder, &facts) == 0 && (!depth || facts.st_dev == device))
            empty(folder, facts.st_dev, depth + 1);
        close(folder);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
}

void dc_remove_folder(const char *path) {
    remove_entry(AT_FDCWD, path, 0, 0);
}
