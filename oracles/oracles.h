/* Exact results and error bounds for every operation. */
#ifndef DC_ORACLES_ORACLES_H
#define DC_ORACLES_ORACLES_H

#include "verifier/judge/oracle.h"

/* The authority, and what gives the same in every field at about the speed of memory. */
extern const dc_oracle dc_mpfr_oracle, dc_fast_oracle;

/* Frees MPFR's caches of the calling thread. */
void dc_mpfr_end_thread(void);

/* The version of the MPFR library in use. */
const char *dc_mpfr_version(void);

#endif
