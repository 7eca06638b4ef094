/* Sorting a list. */
#ifndef DC_VERIFIER_BASE_SORTING_H
#define DC_VERIFIER_BASE_SORTING_H

#include "verifier/base/pool.h"

#include <stdlib.h>
#include <string.h>

/* `order` is as for qsort, so it gets pointers to the list's pointers. */
static inline void dc_items_sort(const dc_items *items, int (*order)(const void *, const void *)) {
    /* An empty list is NULL, which qsort must not get. */
    if (items->count)
        qsort(items->at, (size_t)items->count, sizeof *items->at, order);
}

/* The order of strings by their bytes. */
static inline int dc_by_text(const void *a, const void *b) {
    return strcmp(*(void *const *)a, *(void *const *)b);
}

#endif
