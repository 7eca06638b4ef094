#include "verifier/repeat/buffers.h"

#include <detcheck/base/random.h>

#include <inttypes.h>
#include <string.h>

enum { PAGE_BYTES = 4096, WORKSPACE_ALIGNMENT = 256, PLACEMENT_CYCLE = 7 };

/* The first is NaN in every float type, so it shows in any sum. The second is a small positive
 * number, which a comparison does not pass over and an addition does not absorb. */
unsigned char dc_poison_byte(const dc_repetition *repetition, unsigned memory) {
    return repetition->poison & memory ? 0x3c : 0xff;
}

uint64_t dc_output_poison(dc_dtype dtype, const dc_repetition *repetition) {
    return dc_poison_byte(repetition, DC_POISON_OUTPUTS) * UINT64_C(0x0101010101010101) &
           dc_all_bits(dtype);
}

static void add(dc_buffers *buffers, dc_array array, size_t bytes) {
    array.data = NULL;
    buffers->arrays[buffers->count] = array;
    buffers->bytes[buffers->count++] = bytes;
}

static bool is_wanted(const dc_kernel_info *kernel, const dc_problem *problem, const char *output) {
    for (const dc_array_schema *schema = problem->op->outputs; schema->name; schema++)
        if (schema->optional && strcmp(schema->name, output) == 0)
            return dc_in_list(kernel->handles, output);
    return true;
}

void dc_buffers_list(dc_buffers *buffers, const dc_kernel_info *kernel, const dc_problem *problem,
                     size_t workspace_bytes) {
    buffers->count = 0;
    buffers->inputs = problem->inputs.count;
    for (int i = 0; i < problem->inputs.count; i++)
        add(buffers, problem->inputs.items[i], dc_array_bytes(&problem->inputs.items[i]));
    for (int i = 0; i < problem->outputs.count; i++) {
        dc_array output = problem->outputs.items[i];
        if (problem->capacity >= 0 && !dc_operation_output(problem->op, output.name)->sized)
            output = dc_vector(output.name, output.dtype, problem->capacity);
        if (is_wanted(kernel, problem, output.name))
            add(buffers, output, dc_array_bytes(&output));
    }
    buffers->outputs = buffers->count - buffers->inputs;
    add(buffers, (dc_array){.name = "the workspace"}, workspace_bytes);
}

size_t dc_buffers_slot_bytes(const dc_buffers *buffers, int index) {
    return buffers->bytes[index] + 2 * (size_t)PAGE_BYTES;
}

/* Guard zones see writes only. So two placements in each cycle put a buffer right against an end
 * of its slot, where a read traps too. */
static size_t place(const dc_buffers *buffers, int index, size_t alignment, int64_t placement) {
    switch (placement % PLACEMENT_CYCLE) {
    case 0:
        return (buffers->slots[index].bytes - buffers->bytes[index]) / alignment * alignment;
    case 1:
        return PAGE_BYTES;
    case 2:
        return PAGE_BYTES + alignment % PAGE_BYTES;
    case 3:
        return 0;
    default:
        return PAGE_BYTES + dc_random((uint64_t)placement, (uint64_t)index, 0).word[0] % 32 *
                                alignment % PAGE_BYTES;
    }
}

/* Copying a large input can take longer than the kernel. So once it has been in every kind of
 * place, it stays in each for several repetitions. */
static int64_t placement_of(const dc_buffers *buffers, int index, int64_t placement) {
    enum { LARGE_BYTES = 256 << 10, STAY = 8 };
    if (index >= buffers->inputs || buffers->bytes[index] < LARGE_BYTES ||
        placement < PLACEMENT_CYCLE)
        return placement;
    return PLACEMENT_CYCLE + (placement - PLACEMENT_CYCLE) / STAY;
}

static void fill_input(dc_buffers *buffers, int index, const dc_array *original) {
    void *data = buffers->arrays[index].data;
    if (!buffers->inputs_hold || buffers->filled[index] != data)
        memcpy(data, original->data, buffers->bytes[index]);
    buffers->filled[index] = data;
}

typedef struct guards {
    unsigned char *start[2];
    size_t bytes[2];
} guards;

static guards guards_of(const dc_buffers *buffers, int index) {
    unsigned char *data = buffers->arrays[index].data;
    size_t before = (size_t)(data - buffers->slots[index].base);
    size_t after = buffers->slots[index].bytes - before - buffers->bytes[index];
    before = before < DC_GUARD_BYTES ? before : DC_GUARD_BYTES;
    after = after < DC_GUARD_BYTES ? after : DC_GUARD_BYTES;
    return (guards){{data - before, data + buffers->bytes[index]}, {before, after}};
}

/* In place, a PE's one buffer starts as its input. So does that of a PE outside the team. */
static void preload_rows(const dc_array *out, const dc_problem *problem) {
    const dc_pes *pes = &problem->groups.pes;
    size_t bytes = (size_t)pes->width * (size_t)dc_types[out->dtype].bytes;
    for (int64_t row = 0; row < pes->calls * pes->count; row++)
        if (pes->in_place || !dc_pe_in_team(pes, row % pes->count))
            memcpy((char *)out->data + (size_t)row * bytes,
                   (const char *)problem->values.data + (size_t)row * bytes, bytes);
}

void dc_buffers_fill(dc_buffers *buffers, const dc_kernel_info *kernel, const dc_problem *problem,
                     const dc_repetition *repetition) {
    for (int i = 0; i < buffers->count; i++) {
        dc_array *array = &buffers->arrays[i];
        bool is_workspace = i == buffers->count - 1;
        size_t alignment =
            is_workspace ? WORKSPACE_ALIGNMENT : (size_t)dc_types[array->dtype].bytes;
        alignment = kernel->alignment > alignment ? kernel->alignment : alignment;
        array->data = buffers->slots[i].base +
                      place(buffers, i, alignment, placement_of(buffers, i, repetition->placement));

        guards zones = guards_of(buffers, i);
        for (int side = 0; side < 2; side++)
            memset(zones.start[side], dc_poison_byte(repetition, DC_POISON_GUARDS),
                   zones.bytes[side]);
        bool accumulates = i == buffers->inputs && (kernel->flags & DC_ACCUMULATES);
        if (i < buffers->inputs)
            fill_input(buffers, i, &problem->inputs.items[i]);
        else if (accumulates && problem->initial.data)
            memcpy(array->data, problem->initial.data, buffers->bytes[i]);
        else if (accumulates)
            dc_array_fill(array, dc_neutral(problem->dtype, problem->reduce));
        else
            memset(
                array->data,
                dc_poison_byte(repetition, is_workspace ? DC_POISON_WORKSPACE : DC_POISON_OUTPUTS),
                buffers->bytes[i]);
    }
    preload_rows(&buffers->arrays[buffers->inputs], problem);
}

dc_diagnosis dc_buffers_locate(const dc_buffers *buffers, const unsigned char *address,
                               const char *access) {
    int nearest = 0;
    bool past = false;
    int64_t least = INT64_MAX;
    for (int i = 0; i < buffers->count; i++) {
        int64_t offset = address - (const unsigned char *)buffers->arrays[i].data;
        int64_t distance = offset < 0 ? -offset : offset - (int64_t)buffers->bytes[i];
        if (distance < least) {
            least = distance;
            nearest = i;
            past = offset >= 0;
        }
    }
    const dc_array *array = &buffers->arrays[nearest];
    int64_t unit = array->dtype ? dc_types[array->dtype].bytes : 1;
    int64_t count = (int64_t)buffers->bytes[nearest] / unit;
    return dc_diagnosed(DC_CAUSE_OUT_OF_BOUNDS, "%s %s %" PRId64 " of %s, which has %" PRId64,
                        access, array->dtype ? "element" : "byte",
                        past ? count + least / unit : -((least + unit - 1) / unit), array->name,
                        count);
}

dc_diagnosis dc_find_change(const dc_array *original, const dc_array *now) {
    int64_t i = 0;
    /* Bounded, since a stray thread could put the value back. */
    while (i + 1 < now->count && dc_get(original, i) == dc_get(now, i))
        i++;
    return dc_diagnosed(DC_CAUSE_INPUT_MODIFIED,
                        "the kernel changed %s[%" PRId64 "] from %s (%s) to %s (%s)", now->name, i,
                        dc_bits_text(now->dtype, dc_get(original, i)).text,
                        dc_value_text(now->dtype, dc_get(original, i)).text,
                        dc_bits_text(now->dtype, dc_get(now, i)).text,
                        dc_value_text(now->dtype, dc_get(now, i)).text);
}

dc_diagnosis dc_buffers_inspect(const dc_buffers *buffers, const dc_kernel_info *kernel,
                                const dc_problem *problem, const dc_repetition *repetition) {
    unsigned char whole[DC_GUARD_BYTES];
    memset(whole, dc_poison_byte(repetition, DC_POISON_GUARDS), sizeof whole);
    for (int i = 0; i < buffers->count; i++) {
        guards zones = guards_of(buffers, i);
        for (int side = 0; side < 2; side++) {
            if (memcmp(zones.start[side], whole, zones.bytes[side]) == 0)
                continue;
            size_t at = 0;
            while (at + 1 < zones.bytes[side] && zones.start[side][at] == whole[0])
                at++;
            return dc_buffers_locate(buffers, zones.start[side] + at, "the kernel wrote to");
        }
    }
    /* The originals are at hand, and comparing with them also says where. */
    for (int i = 0; i < buffers->inputs; i++)
        if (!dc_in_list(kernel->in_place, buffers->arrays[i].name) &&
            memcmp(buffers->arrays[i].data, problem->inputs.items[i].data, buffers->bytes[i]) != 0)
            return dc_find_change(&problem->inputs.items[i], &buffers->arrays[i]);
    return (dc_diagnosis){0};
}
