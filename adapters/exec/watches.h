/* The files that a program writes. Each repetition finds them as the user left them: missing, or a
 * copy of the user's own, which waits beside it and is put back at the end. */
#ifndef DC_ADAPTERS_EXEC_WATCHES_H
#define DC_ADAPTERS_EXEC_WATCHES_H

#include "verifier/base/pool.h"

#include <sys/stat.h>
#include <sys/types.h>

typedef struct dc_watch {
    const char *name;     /* as the user wrote it */
    const char *path;     /* absolute, after any links */
    const char *original; /* where the user's file waits; NULL if there was none */
    bool set_aside;
    int held;           /* it is open meanwhile, in case the program clears its folder */
    struct stat before; /* of the copy */
} dc_watch;

/* A zeroed one is empty. */
typedef struct dc_watches {
    dc_items files; /* dc_watches, each once */
    pid_t restorer; /* puts the originals back if this process dies; 0 if there is none */
    int lifeline;   /* it waits for the end of this pipe */
} dc_watches;

/* `words` lists dc_words. This changes no file. */
dc_status dc_watches_open(dc_pool *pool, const dc_items *words, dc_watches *watches,
                          dc_error *error);

/* The watch of that file, or NULL. */
const dc_watch *dc_watches_find(const dc_watches *watches, const char *path);

/* Before each repetition. */
dc_status dc_watches_reset(dc_watches *watches, dc_error *error);

/* Since the last reset. */
bool dc_watch_was_written(const dc_watch *watch);

/* Puts the originals back. A file that had none stays as the last repetition left it. */
dc_status dc_watches_restore(dc_watches *watches, dc_error *error);

#endif
