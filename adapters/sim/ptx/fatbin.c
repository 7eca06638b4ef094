/* The format is not documented. These fields are as nvcc 13 writes them. */
#include "adapters/sim/ptx/fatbin.h"

#include "verifier/base/limit.h"

#include <detcheck/base/array.h>

#include <lz4.h>
#include <zstd.h>

#define FATBIN_MAGIC UINT32_C(0xba55ed50)

enum { KIND_PTX = 1, PACKED_LZ4 = 0x2000, PACKED_ZSTD = 0x8000, LONGEST_PTX = 1 << 30 };

typedef struct header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
} header;

typedef struct entry {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;
    uint32_t packed_bytes, options, code_version, arch, name, name_bytes;
    uint64_t flags, reserved, unpacked_bytes;
} entry;

static char *unpack(const entry *e, const char *payload) {
    static const char what[] = "the program's PTX";
    bool packed = e->flags & (PACKED_LZ4 | PACKED_ZSTD);
    size_t bytes = packed ? e->unpacked_bytes : e->bytes;
    if (bytes > LONGEST_PTX || (packed && e->packed_bytes > e->bytes))
        sim_lacks("the program's fat binary is damaged");
    dc_error error;
    if (dc_check_expansion((double)(packed ? e->packed_bytes : bytes), (double)bytes, what,
                           &error) != DC_OK ||
        dc_check_memory((double)bytes, what, &error) != DC_OK)
        sim_lacks("%s", error.message);
    char *text = sim_new(bytes + 1);
    if (!packed)
        memcpy(text, payload, bytes);
    else if (e->flags & PACKED_ZSTD
                 ? ZSTD_isError(ZSTD_decompress(text, bytes, payload, e->packed_bytes))
                 : LZ4_decompress_safe(payload, text, (int)e->packed_bytes, (int)bytes) < 0)
        sim_lacks("the program's PTX does not unpack; build it with nvcc --no-compress");
    return text;
}

sim_ptx sim_fatbin_ptx(const void *fatbin, int arch) {
    header h;
    memcpy(&h, fatbin, sizeof h);
    if (h.magic != FATBIN_MAGIC)
        sim_lacks("the program's fat binary has an unknown format");
    const char *entries = (const char *)fatbin + h.header_bytes;
    const char *payload = NULL;
    entry best = {0};
    int oldest = 0;
    for (uint64_t at = 0; at + sizeof(entry) <= h.bytes;) {
        entry e;
        memcpy(&e, entries + at, sizeof e);
        if (e.header_bytes < sizeof e || e.header_bytes > h.bytes - at ||
            e.bytes > h.bytes - at - e.header_bytes || (e.kind == KIND_PTX && e.arch > INT32_MAX))
            sim_lacks("the program's fat binary is damaged");
        if (e.kind == KIND_PTX && (!oldest || (int)e.arch < oldest))
            oldest = (int)e.arch;
        if (e.kind == KIND_PTX && (int)e.arch <= arch && e.arch > best.arch) {
            best = e;
            payload = entries + at + e.header_bytes;
        }
        at += e.header_bytes + e.bytes;
    }
    return payload ? (sim_ptx){unpack(&best, payload), (int)best.arch} : (sim_ptx){NULL, oldest};
}
