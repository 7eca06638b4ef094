/* What is usually done about each cause. */
#ifndef DC_VERIFIER_STUDY_REMEDIES_H
#define DC_VERIFIER_STUDY_REMEDIES_H

#include "verifier/causes/cause.h"

#include <stdbool.h>

/* All are NULL for no cause. */
typedef struct dc_remedy {
    const char *fix;       /* one line */
    const char *reference; /* a shipped kernel that shows the fix */
    const char *planted;   /* one that has the fault, or NULL */
} dc_remedy;

/* The reference is of the same operation and kind of device where there is one. */
dc_remedy dc_remedy_for(dc_cause cause, const char *op, bool on_gpu);

#endif
