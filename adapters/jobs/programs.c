/* The programs that PEs run, and the kernels that they stand for. */
#include "adapters/api/home.h"
#include "adapters/jobs/jobs.h"
#include "adapters/jobs/pe/wire.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SIGNED = DC_BIT(DC_F32) | DC_BIT(DC_F64) | DC_BIT(DC_I32) | DC_BIT(DC_I64),
    ALL_BUT_HALVES = SIGNED | DC_BIT(DC_U32) | DC_BIT(DC_U64),
    ALL_BUT_MEAN = DC_BIT(DC_SUM) | DC_BIT(DC_PROD) | DC_BIT(DC_MIN) | DC_BIT(DC_MAX) |
                   DC_BIT(DC_AND) | DC_BIT(DC_OR) | DC_BIT(DC_XOR)
};

#define OF_OPENSHMEM                                                                               \
    "the contract is detcheck's proposed profile, not the standard: OpenSHMEM promises no order, " \
    "no agreement between PEs and no NaN policy"

static const struct {
    const char *name, *interface, *summary, *basis;
    uint32_t dtypes;
    bool teams;
} rows[] = {
    {"mpi/allreduce", "mpi", "MPI_Allreduce of the installed library",
     "the contract is detcheck's proposed profile: MPI itself requires a right result, the same on "
     "all "
     "ranks, but only advises that results repeat, and has no NaN policy",
     ALL_BUT_HALVES, false},
    {"openshmem/allreduce", "openshmem", "the installed library's shmem_*_to_all, of OpenSHMEM 1.4",
     OF_OPENSHMEM, SIGNED, false},
    {"openshmem/allreduce/team", "openshmem",
     "the installed library's shmem_*_reduce, of OpenSHMEM 1.5", OF_OPENSHMEM, ALL_BUT_HALVES,
     true},
};

bool dc_job_uses_teams(const dc_kernel_info *kernel) {
    return rows[kernel->index].teams;
}

dc_status dc_job_kernels(dc_pool *pool, const dc_pe_program *program, dc_items *kernels,
                         dc_error *error) {
    const char *path = program ? program->path : dc_pool_print(pool, "%s", dc_home("jobs").text);
    for (int i = 0; i < DC_COUNT(rows); i++) {
        dc_kernel_info kernel = {.op = "allreduce",
                                 .handles = DC_PE_HANDLES,
                                 .dtypes = rows[i].dtypes,
                                 .reductions = ALL_BUT_MEAN,
                                 .index = i,
                                 .plugin = path,
                                 .plugin_hash = program ? program->hash : (dc_hash){0},
                                 .shipped = !program};
        if (program && strcmp(program->interface, rows[i].interface) != 0)
            continue;
        dc_print(kernel.name, sizeof kernel.name, "%s", rows[i].name);
        dc_print(kernel.interface, sizeof kernel.interface, "%s", rows[i].interface);
        dc_print(kernel.summary, sizeof kernel.summary, "%s", rows[i].summary);
        dc_print(kernel.basis, sizeof kernel.basis, "%s", rows[i].basis);
        DC_TRY(dc_items_add(pool, kernels, path ? dc_pool_copy(pool, &kernel, sizeof kernel) : NULL,
                            error));
    }
    return DC_OK;
}

static dc_status read_mark(dc_pool *pool, const char *mark, size_t room, dc_pe_program *program,
                           dc_error *error) {
    char *text = dc_pool_print(
        pool, "%.*s", (int)(room < 3 * (size_t)PATH_MAX ? room : 3 * (size_t)PATH_MAX), mark);
    char version[16];
    char features[64];
    int hex = 0;
    if (!text)
        return DC_NO_MEMORY(error);
    if (sscanf(text, "%15s %15s %15s %63s %n", version, program->interface, program->library,
               features, &hex) != 4 ||
        strcmp(version, DC_WIRE_VERSION) != 0 || !dc_in_list("mpi,openshmem", program->interface))
        return DC_BAD(error, "it is damaged, or `detcheck build` of a newer detcheck made it");
    program->has_teams = dc_in_list(features, "teams");
    program->has_orte = dc_in_list(features, "orte");
    size_t length = strlen(text + hex) / 2;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)strtol(
            (char[]){text[(size_t)hex + 2 * i], text[(size_t)hex + 2 * i + 1], '\0'}, NULL, 16);
    text[length] = '\0';
    program->launcher = text;
    return DC_OK;
}

dc_status dc_pe_program_read(dc_pool *pool, const char *path, dc_pe_program *program,
                             dc_error *error) {
    char absolute[PATH_MAX];
    struct stat facts;
    *program = (dc_pe_program){0};
    int file = realpath(path, absolute) ? open(absolute, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    size_t bytes = file >= 0 && fstat(file, &facts) == 0 ? (size_t)facts.st_size : 0;
    char *data = bytes ? mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    if (file >= 0)
        close(file);
    if (data == MAP_FAILED)
        return DC_OK;
    /* This library holds the mark too, but with nothing after it. */
    const char *mark = memmem(data, bytes, DC_WIRE_MARK, strlen(DC_WIRE_MARK));
    size_t room = mark ? bytes - (size_t)(mark - data) - strlen(DC_WIRE_MARK) : 0;
    dc_status status = DC_OK;
    if (room && mark[strlen(DC_WIRE_MARK)]) {
        program->hash = dc_hash_bytes((dc_hash){0}, data, bytes);
        program->path = dc_pool_print(pool, "%s", absolute);
        status = program->path ? read_mark(pool, mark + strlen(DC_WIRE_MARK), room, program, error)
                               : DC_NO_MEMORY(error);
    }
    munmap(data, bytes);
    return dc_at(path, status, error);
}

dc_status dc_pe_programs_shipped(dc_pool *pool, dc_items *programs, dc_error *error) {
    dc_items paths = {0};
    if (dc_home_files(pool, "jobs", ".pe", &paths, error) != DC_OK)
        return DC_OK;
    for (int i = 0; i < paths.count; i++) {
        dc_pe_program program;
        if (dc_pe_program_read(pool, paths.at[i], &program, error) != DC_OK)
            return DC_UNABLE;
        if (program.path)
            DC_TRY(
                dc_items_add(pool, programs, dc_pool_copy(pool, &program, sizeof program), error));
    }
    return DC_OK;
}
