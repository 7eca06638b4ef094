#include "verifier/base/fpmode.h"

#include <stdint.h>
#include <string.h>

/* Found by computing, which needs no control register and sees whichever one was changed. */
unsigned dc_fp_mode(void) {
    volatile float subnormal = 0x1p-140F;
    volatile float one = 1.0F;
    volatile float three_quarter_ulp = 0x1.8p-24F;
    float doubled = subnormal + subnormal;
    uint32_t bits;
    memcpy(&bits, &doubled, sizeof bits);
    unsigned mode = bits == 0 ? DC_MODE_FLUSHES : 0;
    if (one + three_quarter_ulp == one || -one - three_quarter_ulp == -one)
        mode |= DC_MODE_ROUNDS_OTHERWISE;
    return mode;
}

const char *dc_fp_mode_text(unsigned mode) {
    static const char *const names[] = {"round to nearest, gradual underflow", "flush-to-zero",
                                        "directed rounding", "flush-to-zero and directed rounding"};
    return names[mode & 3];
}

fenv_t dc_fp_enter(void) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

void dc_fp_leave(const fenv_t *callers) {
    fesetenv(callers);
}
