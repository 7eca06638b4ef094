/* The targets for what the simulator reads from a program. */
#include "adapters/fuzz/stand_ins.h"
#include "adapters/sim/ptx/fatbin.h"
#include "adapters/sim/ptx/module.h"
#include "adapters/sim/quick/set.h"

sim_instruction_set sim_quick;

static char *copy_of(const uint8_t *data, size_t bytes, size_t padding) {
    return memcpy(sim_new(bytes + padding), data, bytes);
}

/* A program hands over a pointer and no length, so the simulator must believe the two sizes in the
 * first 16 bytes. They are cut down to the input's. */
static void unpack(const uint8_t *data, size_t bytes) {
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t bytes;
    } *header = (void *)copy_of(data, bytes, bytes < 16 ? 16 - bytes : 0);
    if (header->header_bytes > bytes)
        header->header_bytes = (uint16_t)bytes;
    if (header->bytes > bytes - header->header_bytes)
        header->bytes = bytes - header->header_bytes;
    sim_fatbin_ptx(header, 0);
    for (int arch = 75; arch <= 90; arch += 15) {
        sim_ptx ptx = sim_fatbin_ptx(header, arch);
        if (ptx.text)
            fuzz_require(ptx.arch > 0 && ptx.arch <= arch && strlen(ptx.text) <= 1 << 30,
                         "the PTX suits the device");
    }
}

/* The machine indexes with these unchecked. */
static void check_instruction(const sim_function *function, int pc) {
    const sim_insn *insn = &function->code.at[pc];
    fuzz_require(insn->step && insn->ins <= SIM_MOST_INS && insn->outs <= SIM_MOST_OUTS,
                 "an instruction has a step, and room for its operands");
    for (int i = 0; i < insn->ins; i++)
        fuzz_require(insn->in[i] < function->registers, "an input is in the frame");
    for (int i = 0; i < insn->outs; i++)
        fuzz_require(insn->out[i] >= 0 && insn->out[i] < function->registers,
                     "an output is in the frame");
    for (int n = 0, next; (next = sim_successor(function->code.at, pc, n)) >= 0; n++)
        fuzz_require(next < function->code.count, "a branch stays in its function");
    if (insn->flow == SIM_BRANCHES)
        fuzz_require(sim_join_of(insn) < function->code.count, "paths join in their function");
}

static void check_function(sim_function *function) {
    sim_decode(function);
    fuzz_require(sim_static_shared(function) >= 0, "shared memory has a size");
    for (int pc = 0; pc < function->code.count; pc++)
        check_instruction(function, pc);
    for (int i = 0; i < function->arguments.count; i++) {
        sim_slot slot = function->arguments.at[i];
        fuzz_require(
            (uint64_t)slot.offset + slot.bytes <=
                (function->is_kernel ? function->param_bytes : function->frame_param_bytes),
            "an argument is in the frame");
    }
    for (int i = 0; i < function->places.count; i++) {
        dc_text name = sim_debug_string(function->unit, function->places.at[i].function);
        dc_text_free(&name);
    }
}

/* Decodes every function, and initialises every variable that it defines. */
static void decode(const uint8_t *data, size_t bytes) {
    sim_module module = {0};
    sim_quick = sim_set_plain;
    sim_module_add(&module, copy_of(data, bytes, 1), 75);
    for (int i = 0; i < module.units.at[0]->files.count; i++)
        fuzz_require(module.units.at[0]->files.at[i].length >= 0, "a file's name has a length");
    for (int i = 0; i < module.symbols.count; i++) {
        sim_symbol *symbol = module.symbols.at[i];
        if (symbol->function)
            check_function(symbol->function);
        else if (symbol->defined)
            sim_symbol_address(symbol);
    }
    sim_module_reset(&module);
}

static bool fatbin(const uint8_t *data, size_t bytes) {
    return fuzz_contain(unpack, data, bytes);
}

static bool ptx(const uint8_t *data, size_t bytes) {
    return fuzz_contain(decode, data, bytes);
}

const fuzz_target fuzz_targets[] = {{"fatbin", fatbin}, {"ptx", ptx}, {NULL}};
