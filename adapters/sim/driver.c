/* A stand-in for the driver, libcuda.so.1. Only a runtime other than ours looks for that, so it
 * says how to build the program instead. */
#include "adapters/sim/stop.h"

#include <dlfcn.h>

static _Noreturn void explain(const void *caller) {
    Dl_info info;
    const char *path = dladdr(caller, &info) && info.dli_fname ? info.dli_fname : "the program";
    const char *name = basename(path);
    if (strncmp(name, "libcudart.so", 12) == 0)
        sim_lacks("the program uses %s, and the simulator stands in for libcudart.so.%d; build it "
                  "with CUDA %d",
                  name, SIM_CUDA_MAJOR, SIM_CUDA_MAJOR);
    sim_lacks("%s goes to the CUDA driver, which is not simulated. If it was linked with the "
              "static runtime, nvcc's default, build it with nvcc -cudart shared",
              name);
}

#define ENTRY(name)                                                                                \
    SIM_API void name(void);                                                                       \
    void name(void) {                                                                              \
        explain(__builtin_return_address(0));                                                      \
    }

ENTRY(cuInit)
ENTRY(cuDriverGetVersion)
ENTRY(cuGetProcAddress)
ENTRY(cuGetProcAddress_v2)
