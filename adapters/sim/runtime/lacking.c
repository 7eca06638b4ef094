/* Every call that the toolkit's runtime has, as a weak function that names itself and stops. The
 * simulator's own definitions take their place. */
#include "adapters/sim/stop.h"

#define SIM_FUNCTION(name)                                                                         \
    SIM_API void name(void);                                                                       \
    __attribute__((weak)) void name(void) {                                                        \
        sim_lacks("the simulator lacks the runtime call %s", #name);                               \
    }
#define SIM_PER_THREAD(name, plain)
#include <functions.inc>
