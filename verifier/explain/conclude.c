/* What the recovered order and the simulator's traces add to the experiments' conclusion. */
#include "verifier/explain/explain.h"
#include "verifier/order/order.h"
#include "verifier/study/race.h"

#include <inttypes.h>

/* Without an oracle the traces are the best evidence, and otherwise only the last. */
static void add_race(const dc_study *study, const dc_race *race, dc_explanation *explanation) {
    dc_diagnosis *diagnosis = &explanation->diagnosis;
    const dc_frame *at = race->site.at;
    bool has_oracle = !study->own.problem.op->opaque;
    if (race->cause &&
        (has_oracle ? diagnosis->cause == DC_CAUSE_UNKNOWN && race->cause != DC_CAUSE_REORDERING
                    : !explanation->tested)) {
        *diagnosis = dc_diagnosed(
            race->cause, "%s",
            race->cause == DC_CAUSE_REORDERING
                ? "The traces of two schedules show the same work, done in two orders."
                : "The trace of a schedule shows a store that overwrites another thread's update.");
        explanation->tested = true;
    }
    if (!at)
        return;
    dc_append(diagnosis->evidence, sizeof diagnosis->evidence, " ",
              "Two schedules part at %s:%" PRId64 "%s%.200s.", basename(at->file), at->line,
              at->function ? ", in " : "", at->function ? at->function : "");
}

static void add_ordering(const dc_study *study, const dc_ordering *ordering,
                         dc_explanation *explanation) {
    dc_diagnosis *diagnosis = &explanation->diagnosis;
    dc_dtype type = ordering->accumulator;
    bool is_narrow =
        type && dc_types[type].precision < dc_types[study->c->contract.accumulator].precision;
    /* A tree that predicts every bit leaves nothing else to be wrong. */
    bool is_open = diagnosis->cause == DC_CAUSE_UNKNOWN && study->fault == DC_CHECK_ACCURACY &&
                   !ordering->places;
    if (!is_narrow || (diagnosis->cause != DC_CAUSE_NARROW_ACCUMULATOR && !is_open))
        return;
    if (is_open)
        *diagnosis = (dc_diagnosis){DC_CAUSE_NARROW_ACCUMULATOR};
    explanation->accumulator = type;
    explanation->tested = true;
    dc_append(diagnosis->evidence, sizeof diagnosis->evidence, " ",
              "The recovered order, with its narrowest sums in %s, reproduces the bits of %d fresh "
              "inputs.",
              dc_dtype_names[type], ordering->trees[0].predicted);
}

void dc_round_off(const dc_study *study, dc_explanation *explanation) {
    if (explanation->ordering && explanation->ordering->confirmed)
        add_ordering(study, explanation->ordering, explanation);
    if (explanation->race && !explanation->race->reason)
        add_race(study, explanation->race, explanation);
}
