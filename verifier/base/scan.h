/* Quick searches of a whole array, which treat eight bytes of it as one word. */
#ifndef DC_VERIFIER_BASE_SCAN_H
#define DC_VERIFIER_BASE_SCAN_H

#include <detcheck/base/array.h>

bool dc_holds_nan(const dc_array *array);
bool dc_holds_bits(const dc_array *array, uint64_t bits);

#endif
