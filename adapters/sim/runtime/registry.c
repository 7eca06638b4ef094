/* The calls by which nvcc's start-up code announces a program's kernels and variables. */
#include "adapters/sim/ptx/fatbin.h"
#include "adapters/sim/ptx/module.h"
#include "adapters/sim/runtime/nvcc.h"
#include "adapters/sim/runtime/work.h"

#include <fatbinary_section.h>

typedef struct binary {
    const __fatBinC_Wrapper_t *wrapper;
    sim_module module;
    bool loaded;
} binary;

typedef struct entry {
    binary *binary; /* NULL once it is unloaded */
    sim_token name;
    sim_symbol *symbol; /* NULL until it is needed */
} entry;

static SIM_LIST(binary *) binaries;
static SIM_LIST(entry) entries;
static dc_index by_handle;

static void add_fatbin(binary *b, const void *fatbin, int *too_new) {
    sim_ptx ptx = sim_fatbin_ptx(fatbin, sim.model->arch);
    if (ptx.text)
        sim_module_add(&b->module, ptx.text, ptx.arch);
    else if (ptx.arch)
        *too_new = ptx.arch;
}

/* NULL after the last. With -rdc=true, only the parts that were linked have PTX. */
static const void *fatbin_of(const binary *b, int number) {
    if (b->wrapper->magic != FATBINC_MAGIC)
        sim_lacks("the program's fat binary has an unknown format");
    if (b->wrapper->version == FATBINC_LINK_VERSION)
        return ((const void *const *)b->wrapper->filename_or_fatbins)[number];
    return number ? NULL : b->wrapper->data;
}

int sim_oldest_arch(void) {
    int needed = 0;
    for (int i = 0; i < binaries.count; i++)
        for (int part = 0; fatbin_of(binaries.at[i], part); part++) {
            int arch = sim_fatbin_ptx(fatbin_of(binaries.at[i], part), 0).arch;
            needed = arch > needed ? arch : needed;
        }
    return needed;
}

static void load(binary *b, sim_token wanted) {
    int too_new = 0;
    int arch = sim.model->arch;
    for (int i = 0; !b->loaded && fatbin_of(b, i); i++)
        add_fatbin(b, fatbin_of(b, i), &too_new);
    b->loaded = true;
    const sim_symbol *symbol = sim_module_find(&b->module, NULL, wanted);
    if (symbol)
        return;
    if (too_new)
        sim_lacks("%s has PTX for sm_%d, and the %s is sm_%d; build it with nvcc -arch=sm_%d%s",
                  sim_plain_name(wanted).text, too_new, sim.model->name, arch, arch,
                  too_new <= 90 ? ", or choose a newer model with --gpu" : "");
    sim_lacks("the program has no PTX for %s; build it with nvcc -arch=sm_%d, or add -gencode "
              "arch=compute_%d,code=compute_%d",
              sim_plain_name(wanted).text, arch, arch, arch);
}

static int64_t place_of(const void *handle, int64_t place) {
    return sim_intern(&by_handle, &handle, sizeof handle, (sim_token){.text = ""}, place);
}

static sim_symbol *find(const void *handle) {
    int64_t place = place_of(handle, -1);
    entry *e = place < 0 ? NULL : &entries.at[place];
    if (!e || !e->binary)
        return NULL;
    if (!e->symbol) {
        load(e->binary, e->name);
        e->symbol = sim_module_find(&e->binary->module, NULL, e->name);
    }
    return e->symbol;
}

sim_function *sim_find_kernel(const void *handle) {
    const sim_symbol *symbol = find(handle);
    if (!symbol || !symbol->function)
        return NULL;
    sim_decode(symbol->function);
    return symbol->function;
}

const sim_allocation *sim_find_variable(const void *handle) {
    sim_symbol *symbol = find(handle);
    return symbol && !symbol->function ? sim_allocation_at(sim_symbol_address(symbol)) : NULL;
}

void sim_reset_variables(void) {
    for (int i = 0; i < binaries.count; i++)
        sim_module_reset(&binaries.at[i]->module);
}

static void enrol(void **module, const void *handle, const char *name) {
    entry e = {(binary *)module, {SIM_WORD, (int)strlen(name), name}, NULL};
    sim_enter();
    int64_t place = place_of(handle, entries.count);
    if (place == entries.count)
        SIM_ADD(entries, e);
    else if (!entries.at[place].binary)
        entries.at[place] = e;
    sim_leave(cudaSuccess);
}

void **__cudaRegisterFatBinary(void *wrapper) {
    binary *b = sim_new(sizeof *b);
    b->wrapper = wrapper;
    sim_enter();
    SIM_ADD(binaries, b);
    sim_leave(cudaSuccess);
    return (void **)b;
}

void __cudaRegisterFatBinaryEnd(void **module) {
    (void)module;
}

char __cudaInitModule(void **module) {
    return (char)(module != NULL);
}

/* The decoded code stays, and other libraries' work goes on. */
void __cudaUnregisterFatBinary(void **module) {
    sim_enter();
    for (int i = 0; i < entries.count; i++)
        entries.at[i].binary =
            entries.at[i].binary == (binary *)module ? NULL : entries.at[i].binary;
    sim_leave(cudaSuccess);
}

void __cudaRegisterFunction(void **module, const char *stub, char *unused, const char *name) {
    (void)unused;
    enrol(module, stub, name);
}

void __cudaRegisterVar(void **module, char *stand_in, char *unused, const char *name) {
    (void)unused;
    enrol(module, stand_in, name);
}

void __cudaRegisterManagedVar(void **module, void **pointer, char *unused, const char *name) {
    (void)unused;
    enrol(module, pointer, name);
    sim_enter();
    *pointer = sim_pointer(sim_find_variable(pointer)->region.base);
    sim_arm_watchdog();
    sim_leave(cudaSuccess);
}
