/* How many workers this machine can really run at once. */
#ifndef DC_VERIFIER_TIMING_MACHINE_H
#define DC_VERIFIER_TIMING_MACHINE_H

/* The CPUs that this process may use, or fewer if its control group has a quota. */
int dc_usable_cores(void);

/* The time of some arithmetic on one thread, over its time when so many threads each do it. That is
 * 1 on idle cores, and less on busy ones. It takes a few milliseconds, and is NaN without threads.
 */
double dc_offered_efficiency(int workers);

#endif
