/* Which drafts become the best sample. */
#include "verifier/shrink/search.h"

#include <math.h>

/* A sample is confirmed after this many times the cost of the last confirmation. */
enum { CHECKPOINT_SPACING = 4 };

static void show_progress(const dc_search *search) {
    const dc_shrinking *found = search->found;
    double spent = dc_now() - search->started;
    char text[200];
    if (!found->progress)
        return;
    dc_print(text, sizeof text, "%s, down to %s", search->best->c.kernel->name,
             dc_array_shape_text(&dc_best_problem(search)->values).text);
    found->progress(found->progress_user, (int64_t)spent, (int64_t)ceil(found->budget),
                    fmin(spent / found->budget, 1), text);
}

static dc_hash fingerprint(const dc_case *c) {
    return dc_hash_bytes(dc_hash_text(c->hash, dc_site_models(&c->site).text), c->regimen.workers,
                         sizeof(int) * (size_t)c->regimen.configurations);
}

static bool shows_the_fault(dc_search *search, dc_sample *sample) {
    int64_t patience = dc_search_patience(search, sample);
    if (!search->found->derived) {
        int64_t rounds = dc_rounds_to_show(search, sample, 0, patience);
        search->fitful |= rounds > 1;
        /* A second showing keeps luck from leading to ever rarer faults. */
        if (!rounds || (search->fitful && !dc_rounds_to_show(search, sample, rounds,
                                                             dc_search_patience(search, sample))))
            return false;
    }
    int launches;
    return !dc_follows_process(search) ||
           dc_count_misses(search, sample, search->misses, search->found->budget / 50, &launches) <=
               search->misses;
}

static bool is_checkpoint_due(const dc_search *search) {
    return dc_now() - search->confirmed_at > CHECKPOINT_SPACING * search->confirm_time;
}

static void replace(dc_sample **kept, const dc_sample *other, dc_sample *sample) {
    if (*kept != other)
        dc_sample_free(*kept);
    *kept = sample;
}

/* An empty input breaks many a kernel in a way of its own, and shows a reader nothing. */
static bool is_worth_a_trial(const dc_search *search, const dc_sample *sample) {
    const dc_problem *problem = dc_sample_problem(sample);
    const dc_problem *best = dc_best_problem(search);
    return (problem->values.count || !best->values.count) &&
           (problem->groups.count || !best->groups.count) &&
           (search->found->fault != DC_CHECK_AGREEMENT || problem->groups.pes.size > 1) &&
           !dc_hash_equal(fingerprint(&sample->c), fingerprint(&search->best->c)) &&
           dc_index_find(&search->rejected, fingerprint(&sample->c)) < 0;
}

bool dc_propose_if(dc_search *search, dc_draft *draft, dc_status status) {
    dc_error error;
    dc_sample *sample = NULL;
    int64_t unused;
    if (status == DC_OK && !dc_search_is_over(search) && !search->suspect)
        status = dc_sample_make(draft, &sample, &error);
    search->halted |= status == DC_UNABLE;
    dc_arrays_free(&draft->inputs);
    if (!sample || !is_worth_a_trial(search, sample)) {
        dc_sample_free(sample);
        return false;
    }
    search->found->trials++;
    show_progress(search);
    bool shows = shows_the_fault(search, sample);
    bool confirms = shows && (search->wary || is_checkpoint_due(search));
    if (confirms &&
        !dc_confirm_shrunk(search, sample, dc_confirming_reps(search, sample), search->deadline)) {
        shows = false;
        search->suspect = search->best != search->confirmed;
    }
    if (!shows) {
        dc_index_intern(&search->rejected, fingerprint(&sample->c), 0, &unused, &error);
        dc_sample_free(sample);
        return false;
    }
    search->steps++;
    replace(&search->best, search->confirmed, sample);
    if (confirms)
        replace(&search->confirmed, sample, sample);
    return true;
}

bool dc_propose(dc_search *search, dc_draft *draft) {
    return dc_propose_if(search, draft, DC_OK);
}

void dc_checkpoint(dc_search *search) {
    dc_sample *best = search->best;
    search->steps += search->suspect;
    search->suspect = false;
    if (best == search->confirmed)
        return;
    if (dc_confirm_shrunk(search, best, dc_confirming_reps(search, best), 0)) {
        replace(&search->confirmed, best, best);
        return;
    }
    search->wary = true;
    search->steps++;
    replace(&search->best, search->confirmed, search->confirmed);
}
