/* The functions that nvcc's generated code calls. The toolkit declares them for C++ alone. Trailing
 * parameters that mean nothing to the simulator are left out. */
#ifndef DC_ADAPTERS_SIM_RUNTIME_NVCC_H
#define DC_ADAPTERS_SIM_RUNTIME_NVCC_H

#include "adapters/sim/runtime/runtime.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
SIM_API void **__cudaRegisterFatBinary(void *wrapper);
SIM_API void __cudaRegisterFatBinaryEnd(void **module);
SIM_API void __cudaUnregisterFatBinary(void **module);
SIM_API char __cudaInitModule(void **module);
SIM_API void __cudaRegisterFunction(void **module, const char *stub, char *unused,
                                    const char *name);
SIM_API void __cudaRegisterVar(void **module, char *stand_in, char *unused, const char *name);
SIM_API void __cudaRegisterManagedVar(void **module, void **pointer, char *unused,
                                      const char *name);

SIM_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                             cudaStream_t stream);
SIM_API cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                               cudaStream_t *stream);
SIM_API cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub);
SIM_API cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                                       size_t shared, cudaStream_t stream);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

#endif
