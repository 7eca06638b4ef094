/* nvcc's container of cubins and PTX, as it lies in a program. */
#ifndef DC_ADAPTERS_SIM_PTX_FATBIN_H
#define DC_ADAPTERS_SIM_PTX_FATBIN_H

#include "adapters/sim/stop.h"

typedef struct sim_ptx {
    char *text; /* to free(); NULL if there is none that the device can run */
    int arch;   /* of that one, or else of the oldest PTX; 0 if there is no PTX at all */
} sim_ptx;

/* Unpacks the newest PTX for an architecture up to `arch`. */
sim_ptx sim_fatbin_ptx(const void *fatbin, int arch);

#endif
