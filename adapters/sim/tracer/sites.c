/* Describing instructions and memory to a reader that knows no PTX. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/ptx/module.h"
#include "adapters/sim/tracer/tape.h"

enum { AS_ITSELF = 256, AS_MEMORY, MOST_FRAMES = 64 };

_Static_assert((int)SIM_SITE_OPERANDS == (int)SIM_MOST_INS, "a site holds every operand");

static sim_role role_of_logic(int operation) {
    static const sim_role roles[] = {
        [SIM_MOV] = SIM_ROLE_MOVE,        [SIM_SELP] = SIM_ROLE_SELECT,
        [SIM_PACK] = SIM_ROLE_PACK,       [SIM_AND] = SIM_ROLE_AND,
        [SIM_OR] = SIM_ROLE_BITWISE,      [SIM_XOR] = SIM_ROLE_BITWISE,
        [SIM_NOT] = SIM_ROLE_BITWISE,     [SIM_SHL] = SIM_ROLE_SHIFT_LEFT,
        [SIM_SHR] = SIM_ROLE_SHIFT_RIGHT, [SIM_BREV] = SIM_ROLE_REVERSE,
        [SIM_CLZ] = SIM_ROLE_HIGHEST_BIT, [SIM_BFIND] = SIM_ROLE_HIGHEST_BIT};
    return operation < DC_COUNT(roles) && roles[operation] ? roles[operation] : SIM_ROLE_COMPUTE;
}

static sim_role role_of(const sim_insn *insn) {
    if (insn->step == sim_step_compute)
        return insn->scalar == sim_bitwise ? role_of_logic(insn->operation) : SIM_ROLE_COMPUTE;
    if (insn->step == sim_step_collective && insn->outs)
        return insn->operation == SIM_SHFL ? SIM_ROLE_SHUFFLE : SIM_ROLE_VOTE;
    if (insn->step == sim_step_switch || (insn->flow != SIM_GOES_ON && insn->guard != SIM_ZERO))
        return SIM_ROLE_BRANCH;
    return insn->step == sim_step_load     ? SIM_ROLE_LOAD
           : insn->step == sim_step_store  ? SIM_ROLE_STORE
           : insn->step == sim_step_atomic ? SIM_ROLE_ATOMIC
           : insn->step == sim_step_call   ? SIM_ROLE_CALL
                                           : SIM_ROLE_OTHER;
}

/* How many of an operand's bits mean something. */
static int bits_of(const sim_insn *insn, sim_role role, int operand) {
    const sim_type *type = insn->from;
    if (role >= SIM_ROLE_LOAD && !operand)
        return insn->address.space >= SIM_SHARED ? 32 : 64;
    if (role == SIM_ROLE_PACK)
        return type->bits / insn->elements;
    if ((role == SIM_ROLE_SELECT && operand == 2) ||
        (operand == 3 && (insn->scalar == sim_compare || insn->scalar == sim_integer)) ||
        (role == SIM_ROLE_VOTE && insn->operation == SIM_VOTE && !operand))
        return 1;
    if (!type || (operand && role >= SIM_ROLE_SHIFT_LEFT && role <= SIM_ROLE_VOTE))
        return 32;
    if (role >= SIM_ROLE_LOAD || (insn->scalar == sim_compare && insn->operation == SIM_SLCT))
        type = insn->type;
    bool adds_to_wide = insn->scalar == sim_integer && insn->operation == SIM_MAD && operand == 2 &&
                        memmem(insn->spelling.text, (size_t)insn->spelling.length, ".wide", 5);
    int bits = type->kind == 'p' ? 1 : type->bits * type->elements * (adds_to_wide ? 2 : 1);
    return bits < 64 ? bits : 64;
}

/* nvcc puts comments around inline assembly. */
static bool is_assembly(const sim_insn *insn) {
    const char *at = insn->spelling.text;
    const char *source = insn->function->unit->source;
    for (int left = 400; left && at > source; left--, at--)
        if (strncmp(at, " inline asm", 11) == 0)
            return at[-1] == 'n';
    return false;
}

static unsigned flags_of(const sim_insn *insn, sim_role role) {
    int atomic = role == SIM_ROLE_ATOMIC ? insn->variant : 0;
    bool releases = memmem(insn->spelling.text, (size_t)insn->spelling.length, ".release", 8);
    bool identifies = insn->step == sim_step_frame_address ||
                      (insn->step == sim_step_special && !sim_special_is_clock(insn->operation));
    return (insn->guard != SIM_ZERO ? SIM_SITE_GUARDED : 0U) |
           (identifies ? SIM_SITE_IDENTIFIES : 0U) |
           (insn->flags & SIM_POLLS || atomic || releases ? SIM_SITE_ORDERED : 0U) |
           (insn->flags & SIM_DECIDES ? SIM_SITE_DECIDES : 0U) |
           (role >= SIM_ROLE_LOAD && is_assembly(insn) ? SIM_SITE_ASSEMBLY : 0U) |
           (atomic == SIM_ATOMIC_ADD ? SIM_SITE_ADDS : 0U) |
           (atomic == SIM_ATOMIC_CAS ? SIM_SITE_SWAPS : 0U) |
           (atomic == SIM_ATOMIC_EXCH ? SIM_SITE_EXCHANGES : 0U) |
           (role == SIM_ROLE_VOTE && insn->operation == SIM_VOTE && insn->type->kind == 'b'
                ? SIM_SITE_BALLOT
                : 0U);
}

/* Fields end in a line break here, which no path or name holds, and in a zero in the record. */
static void add_frames(dc_text *text, const sim_insn *insn) {
    const sim_function *function = insn->function;
    sim_unit *unit = function->unit;
    for (int at = insn->place, left = MOST_FRAMES; at && left; left--) {
        const sim_place *place = &function->places.at[at - 1];
        int64_t number = place->at[0];
        if (number < 0 || number >= unit->files.count || !unit->files.at[number].length)
            return;
        sim_token file = unit->files.at[number];
        dc_text name = sim_debug_string(unit, place->function);
        sim_token mangled = {SIM_WORD, (int)name.length, dc_text_get(&name)};
        dc_text_add(text, "%.*s\n%d\n%s\n", file.length, file.text, (int)place->at[1],
                    sim_plain_name(place->caller ? mangled : function->name).text);
        dc_text_free(&name);
        at = place->caller;
    }
}

static void add_statement(dc_text *text, const sim_insn *insn) {
    const char *at = insn->spelling.text;
    for (int left = 200; left && *at && !strchr(";\n", *at); left--, at++)
        if (!strchr(" \t", *at) || !strchr(" \t", at[1]))
            dc_text_add(text, "%c", *at == '\t' ? ' ' : *at);
}

static uint64_t id_of(const sim_function *function, int64_t pc) {
    dc_hash name = dc_hash_bytes((dc_hash){0}, function->name.text, (size_t)function->name.length);
    return dc_hash_bytes(name, &pc, sizeof pc).low | 1;
}

static sim_site *new_site(sim_role role, const sim_insn *insn, const char *call) {
    static uint32_t count;
    dc_text text = {0};
    if (insn)
        add_statement(&text, insn);
    dc_text_add(&text, "%s\n", insn ? "" : call);
    if (insn && (role >= SIM_ROLE_CALL || role == SIM_ROLE_OTHER))
        add_frames(&text, insn);
    if (text.failed)
        sim_lacks("out of memory for the trace");
    sim_site *site = sim_tape_add(SIM_RECORD_SITE, sizeof *site + text.length + 1);
    for (size_t i = 0; site && i < text.length; i++)
        site->text[i] = (char)(text.data[i] == '\n' ? '\0' : text.data[i]);
    dc_text_free(&text);
    if (!site)
        return NULL;
    site->number = count++;
    site->role = (uint8_t)role;
    site->id = site->shape = insn ? id_of(insn->function, insn - insn->function->code.at)
                                  : dc_hash_text((dc_hash){0}, call).low;
    site->rows[0] = SIM_ZERO;
    return site;
}

const sim_site *sim_side_site(sim_role role, const sim_insn *insn, const char *call) {
    uint64_t thing = insn ? (uintptr_t)insn : (uintptr_t)call;
    sim_ref known = sim_tape_recall(thing, role);
    sim_site *site = known ? sim_tape_at(known) : new_site(role, insn, call);
    if (site && !known) {
        site->id += 2 * (uint64_t)role;
        sim_tape_remember(thing, role, site);
    }
    return site;
}

static void describe_operands(sim_site *site, const sim_insn *insn) {
    site->ins = insn->ins;
    site->outs = insn->outs;
    for (int i = 0; i < insn->ins; i++) {
        site->rows[i] = insn->in[i];
        site->bits[i] = (uint8_t)bits_of(insn, site->role, i);
        site->constants[i] = insn->in[i] < 0 ? insn->function->constants[insn->in[i]].base : 0;
    }
    site->rows[insn->ins] = insn->guard;
    memcpy(site->out_rows, insn->out, sizeof insn->out);
    site->elements = (uint8_t)insn->elements;
    site->element_bytes = (uint8_t)(insn->type ? sim_type_bytes(insn->type) : 0);
    site->kind = (char)(insn->type ? insn->type->kind : 'b');
}

const sim_site *sim_site_of(const sim_insn *insn) {
    sim_ref known = sim_tape_recall((uintptr_t)insn, AS_ITSELF);
    if (known)
        return sim_tape_at(known);
    sim_role role = role_of(insn);
    sim_site *site = new_site(role, insn, NULL);
    if (!site)
        return NULL;
    sim_tape_remember((uintptr_t)insn, AS_ITSELF, site);
    describe_operands(site, insn);
    site->flags = (uint16_t)flags_of(insn, role);
    int traits[] = {insn->location.file, insn->location.line, insn->ins, insn->operation,
                    (int)(insn->flags & (SIM_SECOND | SIM_CARRY_OUT))};
    site->shape = dc_hash_bytes(dc_hash_bytes((dc_hash){0}, traits, sizeof traits),
                                insn->spelling.text, (size_t)insn->spelling.length)
                      .low;
    int join = role == SIM_ROLE_BRANCH ? sim_join_of(insn) : -1;
    site->join = join < 0 ? 0 : id_of(insn->function, join);
    return site;
}

const sim_traced_memory *sim_memory_at(sim_block *block, uint64_t address) {
    bool is_shared = (address - SIM_SHARED_WINDOW) >> 32 == 0;
    const sim_allocation *allocation = is_shared ? NULL : sim_allocation_at(address);
    const sim_region *region = is_shared    ? sim_shared_region(block, address)
                               : allocation ? &allocation->region
                                            : NULL;
    if (!region)
        return NULL;
    uint64_t base = region->base + (is_shared ? SIM_SHARED_WINDOW : 0);
    sim_ref known = sim_tape_recall(base, AS_MEMORY);
    if (known)
        return sim_tape_at(known);
    sim_words name = {"dynamic shared memory"};
    if (allocation)
        name = sim_describe_allocation(allocation);
    else if (sim_shared_number(address) != SIM_DYNAMIC_SHARED)
        dc_print(name.text, sizeof name.text, "the shared variable %s",
                 sim_plain_name(sim_shared_variable(sim_shared_number(address))->name).text);
    sim_traced_memory *memory =
        sim_tape_add(SIM_RECORD_MEMORY, sizeof *memory + strlen(name.text) + 1);
    if (!memory)
        return NULL;
    memory->base = base;
    memory->bytes = region->bytes;
    memory->number = allocation ? allocation->number : 0;
    memory->host_reaches = allocation && allocation->kind >= SIM_MANAGED;
    memcpy(memory->name, name.text, strlen(name.text) + 1);
    sim_tape_remember(base, AS_MEMORY, memory);
    return memory;
}
