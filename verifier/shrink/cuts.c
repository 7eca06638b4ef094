/* Which stretches to take out of a problem. Their sizes are powers of two, so that what remains
 * keeps its place in a kernel's tiles and vectors for as long as it can. */
#include "verifier/shrink/extents.h"
#include "verifier/shrink/search.h"

/* Inside a long extent, so many stretches of one size are tried in vain before the next size. */
enum { MOST_MISSES = 12 };

static int64_t length_of(const dc_search *search, dc_extent extent) {
    return dc_extent_length(dc_best_problem(search), extent);
}

static bool take_out(dc_search *search, dc_extent extent, int64_t from, int64_t to) {
    dc_draft draft = dc_best_draft(search);
    dc_error error;
    return from < to && to - from < length_of(search, extent) && !dc_search_is_over(search) &&
           dc_propose_if(search, &draft,
                         dc_extent_cut(dc_best_problem(search), extent, from, to, &draft, &error));
}

/* Short inputs are the cheapest to try, and often enough. */
static void keep_an_end(dc_search *search, dc_extent extent) {
    int64_t length = length_of(search, extent);
    for (int64_t kept = 1; kept < length; kept = dc_next_count(kept))
        if (take_out(search, extent, kept, length) || take_out(search, extent, 0, length - kept))
            return;
}

static void take_out_stretches(dc_search *search, dc_extent extent, int64_t size) {
    for (int64_t length; (length = length_of(search, extent)) > size;)
        if (!take_out(search, extent, length - size, length))
            break;
    int misses = 0;
    for (int64_t from = 0; from + size < length_of(search, extent) && misses < MOST_MISSES;) {
        bool taken = take_out(search, extent, from, from + size);
        misses = taken ? 0 : misses + 1;
        from += taken ? 0 : size;
    }
}

void dc_cut_arrays(dc_search *search) {
    dc_extent extents[DC_MAX_EXTENTS];
    int count = dc_list_extents(dc_best_problem(search), extents);
    for (int i = 0; i < count; i++)
        keep_an_end(search, extents[i]);
    for (int i = 0; i < count; i++) {
        int64_t size = 1;
        while (2 * size < length_of(search, extents[i]))
            size *= 2;
        for (; size > 0; size /= 2)
            take_out_stretches(search, extents[i], size);
    }
}
