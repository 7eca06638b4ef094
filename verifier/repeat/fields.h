/* The stages of checking a case on a grid, which take the place of controls and group probes. */
#ifndef DC_VERIFIER_REPEAT_FIELDS_H
#define DC_VERIFIER_REPEAT_FIELDS_H

#include "verifier/repeat/inquiry.h"

/* After the census: judges single steps, finds where a difference begins, and runs the probes. */
bool dc_examine_fields(dc_inquiry *inquiry);
bool dc_run_field_probes(dc_inquiry *inquiry);

typedef enum dc_field_probe { DC_ROUGH, DC_IMPULSES, DC_TINY, DC_FIELD_PROBES } dc_field_probe;
extern const char *const dc_field_probe_labels[DC_FIELD_PROBES];

/* How many steps a probe takes; 0 if the problem does not get it. */
int64_t dc_field_probe_steps(const dc_problem *problem, dc_field_probe kind);

/* Makes its fields, for dc_problem_steps. The caller frees them, also after a failure. */
dc_status dc_field_probe_make(const dc_problem *problem, dc_field_probe kind, uint64_t seed,
                              dc_arrays *state, dc_error *error);

/* Judges a trial's steps one by one, each from the kernel's own last, and if those are right looks
 * for the shortest call that is wrong. `outcome_hash` is that of the trial's output, and `is_open`
 * says that this was wrong or undecided. Returns whether the single steps are right, and give it.
 */
bool dc_trace_steps(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                    dc_hash outcome_hash, bool is_open);

/* Single steps cannot stand for a wrong call, so this measures its drift in a few shorter calls. */
void dc_trace_drift(dc_inquiry *inquiry, const dc_repetition *repetition);

/* Looks for the shortest call in which a variation's two repetitions differ. */
void dc_trace_variation(dc_inquiry *inquiry, const dc_variation *variation);

/* Keeps what the last outputs show: their drift, and where they are wrong. */
void dc_note_field(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                   const dc_judgement *judgement);

/* Keeps how `first` and the last outputs differ, which are `steps` steps on from `start`. */
void dc_note_field_variation(dc_inquiry *inquiry, const dc_arrays *first, const dc_array *start,
                             int64_t step, int64_t steps, const dc_variation *variation);

/* dc_find_causes, for a grid. */
void dc_find_field_causes(dc_inquiry *inquiry);

#endif
