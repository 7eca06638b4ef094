/* The simulator ends its process on bad input, and never frees what it has decoded. The linker puts
 * these stand-ins before its allocators, so that one process can take millions of inputs. */
#ifndef DC_ADAPTERS_FUZZ_STAND_INS_H
#define DC_ADAPTERS_FUZZ_STAND_INS_H

#include "adapters/fuzz/fuzz.h"

/* Calls `parse`, and then frees all that it allocated. Returns false if the simulator stopped. */
bool fuzz_contain(void (*parse)(const uint8_t *data, size_t bytes), const uint8_t *data,
                  size_t bytes);

#endif
