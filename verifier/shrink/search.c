/* The order of the steps, until none helps or the time is up. */
#include "verifier/shrink/search.h"

/* The rest of the budget is for the last check. */
#define SHARE_OF_SEARCH 0.8

static void take_steps(dc_search *search) {
    static void (*const steps[])(dc_search *) = {
        dc_shrink_workers, dc_drop_extras, dc_cut_arrays,     dc_drop_extras,
        dc_clear_values,   dc_cut_arrays,  dc_shrink_workers, dc_simplify_values};
    for (int i = 0; i < DC_COUNT(steps) && !dc_search_is_over(search); i++) {
        steps[i](search);
        if (search->suspect)
            dc_checkpoint(search);
    }
    dc_checkpoint(search);
}

dc_status dc_shrink_study(dc_study *study, dc_shrinking *shrinking, dc_error *error) {
    dc_search search = {.study = study, .found = shrinking, .started = dc_now()};
    dc_status status = dc_search_start(&search, error);
    search.deadline = search.started + SHARE_OF_SEARCH * shrinking->budget;
    for (int64_t before = -1; status == DC_OK && before < search.steps && !search.halted;) {
        before = search.steps;
        take_steps(&search);
    }
    shrinking->finished = !search.halted;
    if (status == DC_OK)
        status = dc_confirm_for_good(&search, error);
    shrinking->sample = search.confirmed;
    shrinking->seconds = dc_now() - search.started;
    dc_index_free(&search.rejected);
    if (shrinking->progress)
        shrinking->progress(shrinking->progress_user, 1, 1, 1, NULL);
    return status;
}
