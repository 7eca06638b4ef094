#include "adapters/runner/arena.h"

#include "adapters/runner/process.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Slots are multiples of the largest page size in use. Gaps take no memory. */
enum { GRAIN = 64 << 10, GAP = 1 << 20 };

dc_status dc_arena_open(dc_arena *arena, dc_error *error) {
    *arena = (dc_arena){.file = dc_private_descriptor(memfd_create("detcheck", MFD_CLOEXEC))};
    return arena->file < 0 ? DC_CANNOT(error, "cannot make shared memory: %s", strerror(errno))
                           : DC_OK;
}

static void unmap(dc_arena *arena) {
    if (arena->base)
        munmap(arena->base, arena->layout.bytes);
    arena->base = NULL;
    arena->layout = (dc_arena_layout){0};
}

void dc_arena_close(dc_arena *arena) {
    unmap(arena);
    close(arena->file);
}

void dc_arena_empty(const dc_arena *arena) {
    if (arena->base)
        madvise(arena->base, arena->layout.bytes, MADV_REMOVE);
}

static dc_status grow(dc_arena *arena, const dc_buffers *buffers, dc_error *error) {
    dc_arena_layout layout = arena->layout;
    layout.bytes = GAP;
    for (int i = 0; i < DC_MAX_BUFFERS; i++) {
        size_t needed = i < buffers->count ? dc_buffers_slot_bytes(buffers, i) : 0;
        if (needed > layout.slots[i].bytes)
            layout.slots[i].bytes = (needed + GRAIN - 1) / GRAIN * GRAIN;
        layout.slots[i].offset = layout.bytes;
        layout.bytes += layout.slots[i].bytes ? layout.slots[i].bytes + GAP : 0;
    }
    unmap(arena);
    void *base = MAP_FAILED;
    if (ftruncate(arena->file, (off_t)layout.bytes) == 0)
        base = mmap(NULL, layout.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, arena->file, 0);
    if (base == MAP_FAILED)
        return DC_CANNOT(error, "cannot map %zu bytes of shared memory: %s", layout.bytes,
                         strerror(errno));
    arena->base = base;
    arena->layout = layout;
    return DC_OK;
}

dc_status dc_arena_fit(dc_arena *arena, dc_buffers *buffers, dc_error *error) {
    double total = 0;
    bool fits = true;
    for (int i = 0; i < buffers->count; i++) {
        total += (double)buffers->bytes[i];
        fits &= dc_buffers_slot_bytes(buffers, i) <= arena->layout.slots[i].bytes;
    }
    DC_TRY(dc_check_memory(total, "the kernel's arrays and workspace", error));
    if (!fits)
        DC_TRY(grow(arena, buffers, error));
    for (int i = 0; i < buffers->count; i++)
        buffers->slots[i] =
            (dc_slot){arena->base + arena->layout.slots[i].offset, arena->layout.slots[i].bytes};
    return DC_OK;
}
