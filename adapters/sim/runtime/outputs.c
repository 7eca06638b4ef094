/* What a copy from the device brings to the host. */
#include "adapters/sim/runtime/runtime.h"

enum { LARGEST_STRUCTURE = 64 };

/* Whether the bytes that are not written lie at the same places in each element of some small size,
 * and only hold what was moved along with the rest. Those are a structure's padding, or members
 * that the program does not use. Every other word of an array is not taken for that. */
static bool is_padding(const uint8_t *data, const uint8_t *shadow, uint64_t bytes) {
    for (uint64_t i = 0; i < bytes; i++)
        if (shadow[i] > SIM_WRITTEN && data[i] != (uint8_t)SIM_POISON)
            return false;
    /* The end of a buffer may not be in use. */
    while (bytes && shadow[bytes - 1] == SIM_UNWRITTEN)
        bytes--;
    for (uint64_t size = 2; size <= LARGEST_STRUCTURE && size <= bytes; size += 2) {
        uint64_t gaps = 0;
        bool recurs = bytes % size == 0 && *shadow == SIM_WRITTEN;
        for (uint64_t i = 0; recurs && i < size; i++)
            gaps += shadow[i] != SIM_WRITTEN;
        for (uint64_t i = size; recurs && i < bytes; i++)
            recurs = (shadow[i] == SIM_WRITTEN) == (shadow[i - size] == SIM_WRITTEN);
        if (recurs)
            return (size > 8 || gaps < 4) && (size < bytes || (gaps < 8 && size <= 32));
    }
    return false;
}

void sim_inspect_output(uint8_t *copied, const uint8_t *shadow, uint64_t bytes, uint64_t address,
                        const char *call) {
    char route[80];
    if (*shadow == SIM_WRITTEN && memcmp(shadow, shadow + 1, bytes - 1) == 0)
        return;
    bool harmless = is_padding(copied, shadow, bytes);
    dc_print(route, sizeof route, "%s gives the host", call);
    for (uint64_t i = 0; i < bytes; i++)
        if (shadow[i] > SIM_WRITTEN && !harmless) {
            sim_report_output(shadow[i], address + i, route);
        } else if (shadow[i] != SIM_WRITTEN) {
            copied[i] = (uint8_t)SIM_POISON;
            sim_unwritten_bytes_copied++;
        }
}
