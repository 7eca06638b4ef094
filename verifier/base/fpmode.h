/* The calling thread's floating-point mode, which kernels and fast-math libraries change. */
#ifndef DC_VERIFIER_BASE_FPMODE_H
#define DC_VERIFIER_BASE_FPMODE_H

#include <fenv.h>

enum { DC_MODE_FLUSHES = 1, DC_MODE_ROUNDS_OTHERWISE = 2 };

/* How the mode departs from IEEE 754's default: a set of the above. */
unsigned dc_fp_mode(void);

const char *dc_fp_mode_text(unsigned mode);

/* Switches to the default mode, and returns the caller's for dc_fp_leave. */
fenv_t dc_fp_enter(void);
void dc_fp_leave(const fenv_t *callers);

#endif
