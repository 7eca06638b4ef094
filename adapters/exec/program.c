#include "adapters/exec/program.h"

#include "adapters/exec/blame.h"
#include "verifier/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* Past this, a pattern is kept only if it is needed to show the first difference. */
enum { MOST_KEPT_BYTES = 256 << 20, MOST_KEPT_PATTERNS = 1000 };

static dc_capture *find_pattern(const dc_program *program, dc_hash hash) {
    for (int i = 0; i < program->patterns.count; i++)
        if (dc_hash_equal(((dc_capture *)program->patterns.at[i])->hash, hash))
            return program->patterns.at[i];
    return NULL;
}

static void note_scratch(dc_program *program, const dc_capture *a, const dc_capture *b) {
    const dc_entry *write =
        *program->note ? NULL : dc_first_varying_write(&a->journal, &b->journal);
    if (write)
        dc_print(program->note, sizeof program->note,
                 "%.100s varies after launch %" PRId64
                 ", of %.150s, but was taken for scratch memory",
                 write->name, write->step->launch, write->step->name);
}

/* Takes over the capture's pool if it keeps the pattern. */
static dc_status keep(dc_program *program, dc_capture *capture, int configuration, bool opens,
                      dc_error *error) {
    dc_capture *kept = find_pattern(program, capture->hash);
    bool has_room = program->kept_bytes + capture->bytes <= MOST_KEPT_BYTES &&
                    program->patterns.count < MOST_KEPT_PATTERNS;
    if (kept) {
        note_scratch(program, kept, capture);
    } else if (has_room || !program->within[0]) {
        kept = dc_pool_copy(&program->pool, capture, sizeof *capture);
        DC_TRY(dc_items_add(&program->pool, &program->patterns, kept, error));
        program->kept_bytes += capture->bytes;
        capture->pool = (dc_pool){0};
    } else {
        return DC_OK;
    }
    kept->configurations |= DC_BIT(configuration);
    program->opening = opens ? kept : program->opening;
    if (!program->within[0] && kept != program->opening) {
        program->within[0] = program->opening;
        program->within[1] = kept;
    }
    if (!program->between[0] && configuration && kept != program->patterns.at[0]) {
        program->between[0] = program->patterns.at[0];
        program->between[1] = kept;
    }
    return DC_OK;
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    (void)problem;
    dc_program *program = (dc_program *)self;
    const dc_request *request = program->request;
    int64_t planned = c->regimen.reps * c->regimen.configurations;
    dc_capture capture = {0};
    dc_error error;
    if (request->progress && program->runs < planned)
        request->progress(request->progress_user, 0, 1, (double)program->runs / (double)planned,
                          c->kernel->name);
    dc_capture_run(program, c, repetition, &capture, execution);
    /* The runs after those are experiments. */
    if (execution->ending == DC_RETURNED && program->runs < planned &&
        keep(program, &capture, (int)(program->runs / c->regimen.reps), repetition->index == 0,
             &error) != DC_OK) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "%s", error.message);
    }
    program->runs++;
    program->hash = capture.hash;
    program->journal_hash = capture.journal.hash;
    dc_array digest = dc_vector("hash", DC_U64, capture.blank ? 0 : 2);
    digest.data = &program->hash;
    dc_arrays_put(&execution->outputs, &digest, false);
    dc_pool_free(&capture.pool);
}

static void finish(dc_executor *self, const dc_case *c, bool tainted, dc_execution *execution) {
    (void)c, (void)tainted;
    dc_error error;
    if (dc_watches_restore(&((dc_program *)self)->watches, &error) == DC_OK)
        return;
    execution->ending = DC_FAILED;
    dc_print(execution->message, sizeof execution->message, "%s", error.message);
}

static void close_program(dc_executor *self) {
    dc_program *program = (dc_program *)self;
    for (int i = 0; i < program->patterns.count; i++)
        dc_pool_free(&((dc_capture *)program->patterns.at[i])->pool);
    if (program->piped >= 0)
        close(program->piped);
    if (program->journal >= 0)
        close(program->journal);
    dc_simulation_close(&program->simulation);
    dc_filter_free(&program->filter);
    dc_pool_free(&program->pool);
}

/* A pipe can be read only once. */
static bool drain(dc_program *program, int from) {
    char block[1 << 16];
    ssize_t got;
    program->piped = memfd_create("detcheck-stdin", MFD_CLOEXEC);
    program->input = dc_pool_print(&program->pool, "/proc/%d/fd/%d", (int)getpid(), program->piped);
    while ((got = read(from, block, sizeof block)) > 0)
        if (write(program->piped, block, (size_t)got) != got)
            return false;
    return got == 0 && program->piped >= 0 && program->input;
}

static dc_status open_input(dc_program *program, const char *name, dc_error *error) {
    struct stat facts;
    bool is_ours = strcmp(name, "-") == 0;
    int file = is_ours ? dup(STDIN_FILENO) : open(name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    bool is_open = file >= 0 && fstat(file, &facts) == 0;
    program->input = name;
    if (is_open && S_ISDIR(facts.st_mode)) {
        is_open = false;
        errno = EISDIR;
    } else if (is_open && (is_ours || S_ISFIFO(facts.st_mode))) {
        is_open = drain(program, file);
    }
    dc_status status = is_open ? DC_OK : DC_BECAUSE(error, errno, "--stdin: cannot read %s", name);
    if (file >= 0)
        close(file);
    return status;
}

dc_status dc_program_open(dc_program *program, const dc_request *request, bool simulated,
                          dc_error *error) {
    *program = (dc_program){.executor = {.rerunnable = true,
                                         .execute = execute,
                                         .finish = finish,
                                         .close = close_program,
                                         .examine = dc_program_examine,
                                         .explain = dc_program_explain},
                            .request = request,
                            .piped = -1,
                            .journal = -1};
    DC_TRY(dc_filter_compile(&request->ignores, &program->filter, error));
    DC_TRY(dc_watches_open(&program->pool, &request->watches, &program->watches, error));
    if (request->standard_input)
        DC_TRY(open_input(program, request->standard_input, error));
    if (!simulated)
        return DC_OK;
    DC_TRY(dc_simulation_open(&program->simulation, request->allow_finding, error));
    program->journal = memfd_create("detcheck-journal", MFD_CLOEXEC);
    return program->journal >= 0
               ? DC_OK
               : DC_CANNOT(error, "cannot make a file in memory: %s", strerror(errno));
}
