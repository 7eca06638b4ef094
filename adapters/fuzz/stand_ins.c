#include "adapters/fuzz/stand_ins.h"

#include "adapters/sim/embedding.h"
#include "adapters/sim/machine/memory.h"
#include "adapters/sim/ptx/module.h"

#include <setjmp.h>

/* An input that needs more is dropped, since it would be slow. From HUGE_BYTES it is a finding. */
enum { MOST_BLOCKS = 1 << 14, LARGE_BYTES = 8 << 20, HUGE_BYTES = 256 << 20 };
enum { MOST_VARIABLES = 512, VARIABLE_SHIFT = 32 };

static struct {
    bool is_open;
    jmp_buf way_out;
    void *blocks[MOST_BLOCKS];
    int block_count;
    sim_allocation variables[MOST_VARIABLES];
    int variable_count;
    sim_shared shared[MOST_VARIABLES];
    int shared_count;
} held;

static _Noreturn void give_up(void) {
    longjmp(held.way_out, 1);
}

static void hear(const char *kind, const char *message, bool fatal) {
    fuzz_require(fatal && strcmp(kind, SIM_KIND_LACK) == 0 && *message,
                 "bad input stops the simulator with status 3 and a message");
    dc_error_set(&fuzz_refusal, "%s", message);
    give_up();
}

static void admit(size_t bytes) {
    fuzz_require(bytes < HUGE_BYTES, "a small input takes little memory");
    if (bytes > LARGE_BYTES || held.block_count == MOST_BLOCKS)
        give_up();
}

static void **slot_of(const void *block) {
    for (int i = held.block_count - 1; i >= 0; i--)
        if (held.blocks[i] == block)
            return &held.blocks[i];
    return NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(free) __real_free, __wrap_free;
__typeof__(sim_allocate_variable) __wrap_sim_allocate_variable;
__typeof__(sim_allocation_at) __wrap_sim_allocation_at;
__typeof__(sim_shared_declare) __wrap_sim_shared_declare;
__typeof__(sim_shared_variable) __wrap_sim_shared_variable;
void *__wrap_sim_new_rows(size_t header, int count);

void *__wrap_calloc(size_t count, size_t bytes) {
    if (!held.is_open)
        return __real_calloc(count, bytes);
    admit(count * bytes);
    return held.blocks[held.block_count++] = __real_calloc(count, bytes);
}

void *__wrap_realloc(void *block, size_t bytes) {
    if (held.is_open && !block)
        return __wrap_calloc(1, bytes);
    void **slot = held.is_open ? slot_of(block) : NULL;
    if (!slot)
        return __real_realloc(block, bytes);
    admit(bytes);
    return *slot = __real_realloc(block, bytes);
}

void __wrap_free(void *block) {
    void **slot = held.is_open ? slot_of(block) : NULL;
    if (slot)
        *slot = held.blocks[--held.block_count];
    __real_free(block);
}

/* On the heap, where the sanitizer guards them. */
void *__wrap_sim_new_rows(size_t header, int count) {
    char *memory = sim_new(header + sizeof(sim_row) * (size_t)count);
    uint64_t *lanes = sim_new(sizeof *lanes * SIM_LANES * (size_t)count);
    for (size_t i = 0; i < (size_t)count; i++)
        ((sim_row *)(memory + header))[i].lane = lanes + i * SIM_LANES;
    return memory;
}

uint64_t __wrap_sim_allocate_variable(sim_token name, uint64_t bytes, bool managed, bool constant) {
    (void)managed, (void)constant;
    if (held.variable_count == MOST_VARIABLES)
        give_up();
    sim_region region = {(uint64_t)(held.variable_count + 1) << VARIABLE_SHIFT, bytes,
                         sim_new(bytes)};
    held.variables[held.variable_count++] = (sim_allocation){.region = region, .name = name};
    return region.base;
}

sim_allocation *__wrap_sim_allocation_at(uint64_t address) {
    uint64_t number = (address >> VARIABLE_SHIFT) - 1;
    return number < (uint64_t)held.variable_count ? &held.variables[number] : NULL;
}

int __wrap_sim_shared_declare(sim_token name, uint32_t bytes) {
    if (held.shared_count == MOST_VARIABLES)
        give_up();
    held.shared[held.shared_count] = (sim_shared){name, bytes};
    return held.shared_count++;
}

const sim_shared *__wrap_sim_shared_variable(int number) {
    return number > 0 && number < held.shared_count ? &held.shared[number] : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The list of the functions that have addresses outlives a module, so it starts untracked. */
static void start(void) {
    static sim_function first;
    detcheck_sim_listen(hear);
    sim_symbol_address(&(sim_symbol){.function = &first});
}

static bool finishes(void (*parse)(const uint8_t *, size_t), const uint8_t *data, size_t bytes) {
    if (setjmp(held.way_out))
        return false;
    parse(data, bytes);
    return true;
}

bool fuzz_contain(void (*parse)(const uint8_t *data, size_t bytes), const uint8_t *data,
                  size_t bytes) {
    start();
    held.variable_count = 0;
    held.shared_count = SIM_RESERVED_SHARED + 1;
    held.is_open = true;
    bool finished = finishes(parse, data, bytes);
    held.is_open = false;
    while (held.block_count)
        free(held.blocks[--held.block_count]);
    return finished;
}
