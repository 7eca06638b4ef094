/* Holding a fast oracle to its authority, on the data of the run. These pass for an oracle without
 * one, and otherwise fail as DC_UNABLE if the two differ in anything. */
#ifndef DC_VERIFIER_JUDGE_AUDIT_H
#define DC_VERIFIER_JUDGE_AUDIT_H

#include "verifier/judge/subject.h"

/* In every field. */
bool dc_same_exact(const dc_exact *a, const dc_exact *b);

/* One element of `out`, however long it takes. */
dc_status dc_audit_element(const dc_subject *subject, int64_t index, dc_error *error);

/* Some groups that the values pick, for a small share of the time that all would take. With
 * `answers`, it compares their elements instead. */
dc_status dc_audit_sample(const dc_subject *subject, const dc_array *answers, dc_error *error);

#endif
