#include "verifier/history/pairing.h"

#include <stdlib.h>
#include <string.h>

static int by_id(const void *x, const void *y) {
    const dc_outline_case *a = *(void *const *)x;
    const dc_outline_case *b = *(void *const *)y;
    int order = strcmp(a->id, b->id);
    return order ? order : strcmp(a->platform->id, b->platform->id);
}

static int kinship(const dc_platform *a, const dc_platform *b) {
    return 16 * !strcmp(a->device, b->device) + 8 * !strcmp(a->library, b->library) +
           4 * !strcmp(a->model, b->model) + 2 * !strcmp(a->launcher, b->launcher) +
           !strcmp(a->label, b->label);
}

/* The cases of one run that have one id. Those that are taken become NULL. */
typedef struct group {
    const dc_outline_case **cases;
    int count;
} group;

static dc_change take_best(group a, group b) {
    int best = -1;
    int first = 0;
    int second = 0;
    for (int i = 0; i < a.count; i++)
        for (int j = 0; a.cases[i] && j < b.count; j++)
            if (b.cases[j] && kinship(a.cases[i]->platform, b.cases[j]->platform) > best) {
                best = kinship(a.cases[i]->platform, b.cases[j]->platform);
                first = i;
                second = j;
            }
    dc_change pair = {0};
    for (int i = first; i < a.count && !pair.before; i++) {
        pair.before = a.cases[i];
        a.cases[i] = NULL;
    }
    for (int j = second; j < b.count && !pair.after; j++) {
        pair.after = b.cases[j];
        b.cases[j] = NULL;
    }
    return pair;
}

static group take_group(group *rest, const char *id) {
    group taken = {rest->cases, 0};
    while (taken.count < rest->count && strcmp(rest->cases[taken.count]->id, id) == 0)
        taken.count++;
    *rest = (group){rest->cases + taken.count, rest->count - taken.count};
    return taken;
}

static group sorted(dc_pool *pool, const dc_items *cases) {
    group all = {dc_pool_new(pool, sizeof(void *) * (size_t)cases->count), cases->count};
    for (int i = 0; all.cases && i < all.count; i++)
        all.cases[i] = cases->at[i];
    if (all.cases)
        qsort(all.cases, (size_t)all.count, sizeof(void *), by_id);
    return all;
}

dc_status dc_pair_cases(dc_pool *pool, const dc_outline *before, const dc_outline *after,
                        dc_items *pairs, dc_error *error) {
    group a = sorted(pool, &before->cases);
    group b = sorted(pool, &after->cases);
    if (!a.cases || !b.cases)
        return DC_NO_MEMORY(error);
    while (a.count || b.count) {
        bool from_a = !b.count || (a.count && strcmp(a.cases[0]->id, b.cases[0]->id) < 0);
        const char *id = (from_a ? a : b).cases[0]->id;
        group first = take_group(&a, id);
        group second = take_group(&b, id);
        for (int i = 0; i < first.count || i < second.count; i++) {
            dc_change pair = take_best(first, second);
            DC_TRY(dc_items_add(pool, pairs, dc_pool_copy(pool, &pair, sizeof pair), error));
        }
    }
    return DC_OK;
}
