/* Where the 32-bit spaces lie among the generic addresses. */
#ifndef DC_ADAPTERS_SIM_WINDOWS_H
#define DC_ADAPTERS_SIM_WINDOWS_H

#include <stdint.h>

#define SIM_SHARED_WINDOW UINT64_C(0x1f0000000000)
#define SIM_LOCAL_WINDOW UINT64_C(0x1f1000000000)
#define SIM_CODE_WINDOW UINT64_C(0x1f2000000000)

#endif
