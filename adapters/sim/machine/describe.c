#include "adapters/sim/machine/findings.h"
#include "adapters/sim/ptx/module.h"

#include <dlfcn.h>

enum { LONG_NAME = 100 };

static char *demangle(const char *name) {
    static void *library;
    char *(*function)(const char *, char *, size_t *, int *) = NULL;
    int status;
    if (library || (library = dlopen("libstdc++.so.6", RTLD_LAZY)))
        *(void **)&function = dlsym(library, "__cxa_demangle");
    return function && strncmp(name, "_Z", 2) == 0 ? function(name, NULL, NULL, &status) : NULL;
}

sim_words sim_plain_name(sim_token mangled) {
    sim_words words = {""};
    char *name = memcpy(sim_new((size_t)mangled.length + 1), mangled.text, (size_t)mangled.length);
    char *plain = demangle(name);
    const char *at = plain ? plain : name;
    bool shorten = strlen(at) > LONG_NAME;
    at += strncmp(at, "void ", 5) == 0 ? 5 : 0;
    for (int depth = 0, length = 0; *at && length < (int)sizeof words.text - 1; at++) {
        depth -= *at == '>' || *at == ')';
        if (!shorten || depth <= 0)
            words.text[length++] = *at;
        depth += *at == '<' || *at == '(';
    }
    free(plain);
    free(name);
    return words;
}

sim_words sim_describe_location(const sim_unit *unit, sim_location location) {
    sim_words words;
    sim_token file = location.file >= 0 && location.file < unit->files.count
                         ? unit->files.at[location.file]
                         : (sim_token){.text = ""};
    dc_print(words.text, sizeof words.text, "%.*s:%d", file.length, file.text, location.line);
    return words;
}

sim_lines sim_describe_line(const sim_insn *insn) {
    sim_lines lines = {""};
    const sim_unit *unit = insn->function->unit;
    if (insn->location.line)
        dc_print(lines.text, sizeof lines.text, "  at %s",
                 sim_describe_location(unit, insn->location).text);
    if (insn->inlined_at.line)
        dc_append(lines.text, sizeof lines.text, ", inlined at ", "%s",
                  sim_describe_location(unit, insn->inlined_at).text);
    dc_append(lines.text, sizeof lines.text, "\n", "  %s%s",
              sim_quote_line(unit->source, insn->spelling.text).text,
              unit->files.count ? "" : " (build with -lineinfo for the source line)");
    return lines;
}

sim_words sim_describe_index(const sim_block *block, int thread) {
    sim_words words;
    const sim_launch *launch = block->launch;
    dc_print(words.text, sizeof words.text, "(%u,%u,%u)", launch->thread_index[0][thread],
             launch->thread_index[1][thread], launch->thread_index[2][thread]);
    return words;
}

/* The frame of a lane, running or not; NULL if it has ended. */
static const sim_frame *frame_of(const sim_warp *warp, uint32_t lane) {
    for (int i = 0; i < warp->path_count; i++)
        if (warp->paths[i].mask >> lane & 1)
            return warp->paths[i].frame;
    return warp->mask >> lane & 1 ? warp->frame : NULL;
}

sim_lines sim_describe_thread(const sim_warp *warp, const sim_insn *insn, uint32_t lane) {
    sim_lines lines;
    const sim_block *block = warp->block;
    dc_print(lines.text, sizeof lines.text,
             "  in kernel %s, launch %llu, block (%u,%u,%u), thread %s\n%s",
             sim_plain_name(block->launch->shape.kernel->name).text,
             (unsigned long long)block->launch->number, block->index[0], block->index[1],
             block->index[2], sim_describe_index(block, warp->first_thread + (int)lane).text,
             sim_describe_line(insn).text);
    const sim_frame *frame = frame_of(warp, lane);
    for (int shown = 0; frame && frame->caller && frame->call->location.line; frame = frame->caller)
        if (shown++ < 3 || !frame->caller->caller)
            dc_append(
                lines.text, sizeof lines.text, "\n", "  called from %s",
                sim_describe_location(frame->call->function->unit, frame->call->location).text);
    return lines;
}

sim_lines sim_describe_origin(const sim_warp *warp, uint32_t lane) {
    sim_lines lines = {""};
    const sim_origin *origin = &warp->origins[lane];
    if (warp->has_origin >> lane & 1)
        dc_print(lines.text, sizeof lines.text,
                 "\n  that thread last read such a value from %s\n%s",
                 origin->address ? sim_describe_address(warp, origin->address).text
                                 : "a lane that took no part in a shuffle",
                 sim_describe_line(origin->insn).text);
    return lines;
}

static sim_words describe_byte(uint64_t offset, const char *of, sim_token name, uint64_t bytes) {
    sim_words words;
    dc_print(words.text, sizeof words.text, "byte %lld of %s%s (%llu byte%s)", (long long)offset,
             of, name.length ? sim_plain_name(name).text : "", (unsigned long long)bytes,
             dc_plural((int64_t)bytes));
    return words;
}

sim_words sim_describe_allocation(const sim_allocation *allocation) {
    static const char *const kinds[] = {"device",  "heap",   "device",    "constant",
                                        "managed", "pinned", "registered"};
    sim_words words;
    if (allocation->name.length && allocation->kind == SIM_DEVICE)
        return sim_plain_name(allocation->name);
    if (allocation->name.length)
        dc_print(words.text, sizeof words.text, "the %s variable %s", kinds[allocation->kind],
                 sim_plain_name(allocation->name).text);
    else
        dc_print(words.text, sizeof words.text, "%s%s allocation %lld",
                 !allocation->freed    ? ""
                 : allocation->ordered ? "the freed, or not yet allocated, "
                                       : "the freed ",
                 kinds[allocation->kind], (long long)allocation->number);
    return words;
}

sim_words sim_describe_global(uint64_t address) {
    const sim_allocation *allocation = sim_allocation_near(address);
    if (!allocation)
        return address < 1 << 20 ? (sim_words){"a null pointer"}
               : sim_is_device_address(address)
                   ? (sim_words){"an address between allocations"}
                   : (sim_words){
                         "an address that the device does not have, such as one of the host's"};
    return describe_byte(address - allocation->region.base,
                         sim_describe_allocation(allocation).text, (sim_token){.text = ""},
                         allocation->region.bytes);
}

sim_words sim_describe_address(const sim_warp *warp, uint64_t generic) {
    const sim_shape *shape = &warp->block->launch->shape;
    const sim_token none = {.text = ""};
    uint64_t low = (uint32_t)generic;
    if (generic - low == SIM_LOCAL_WINDOW)
        return low >= SIM_KERNEL_PARAMS
                   ? describe_byte(low - SIM_KERNEL_PARAMS, "the kernel's arguments", none,
                                   shape->kernel->param_bytes)
                   : describe_byte(low - SIM_STACK, "the thread's stack", none,
                                   warp->frame->top - SIM_STACK);
    if (generic - low != SIM_SHARED_WINDOW)
        return sim_describe_global(generic);
    int number = sim_shared_number(low);
    const sim_shared *variable = sim_shared_variable(number);
    if (!variable)
        return (sim_words){"an address outside every shared variable"};
    return number == SIM_DYNAMIC_SHARED
               ? describe_byte(low - sim_shared_address(number), "dynamic shared memory", none,
                               shape->dynamic_shared)
               : describe_byte(low - sim_shared_address(number), "the shared variable ",
                               variable->name, variable->bytes);
}
