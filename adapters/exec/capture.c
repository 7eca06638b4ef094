/* One repetition of a program. */
#include "adapters/exec/program.h"
#include "adapters/programs/child.h"

#include <errno.h>
#include <libgen.h>
#include <poll.h>
#include <unistd.h>

enum { STEP_MILLISECONDS = 10, STEPS_OF_GRACE = 100 };

static dc_path journal_path(const dc_program *program) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "/proc/%d/fd/%d", (int)getpid(), program->journal);
    return path;
}

static dc_status simulate(dc_program *program, const dc_repetition *repetition, dc_pool *pool,
                          dc_child *child, dc_error *error) {
    if (ftruncate(program->journal, 0) != 0)
        return DC_CANNOT(error, "cannot empty a file in memory: %s", strerror(errno));
    DC_TRY(dc_simulation_start(&program->simulation, repetition, child->timeout, pool,
                               &child->variables, error));
    child->timeout += DC_SIMULATION_GRACE_SECONDS;
    return dc_items_add(pool, &child->variables,
                        dc_pool_print(pool, SIM_ENV_JOURNAL "=%s", journal_path(program).text),
                        error);
}

/* With --device auto, a program need not be one for a GPU. */
static void hear_simulator(const dc_program *program, dc_execution *execution) {
    dc_marks marks = dc_simulation_marks(&program->simulation);
    if (program->request->flags.regimen.device == DC_ANY_GPU && !marks.launched && !marks.found &&
        !marks.lacked && !marks.refused)
        execution->note = "the program launched no kernel, so nothing was simulated";
    else
        dc_simulation_judge(&program->simulation, execution);
}

/* The keeper adopts whatever the program leaves running. */
static bool has_stragglers(const dc_child *child) {
    char path[80];
    dc_print(path, sizeof path, "/proc/%d/task/%d/children", (int)child->keeper,
             (int)child->keeper);
    FILE *file = fopen(path, "re");
    bool found = file && fgetc(file) != EOF;
    if (file)
        fclose(file);
    return found;
}

/* A script may end before its `tee` has written. A server that it started would never end. */
static void await_stragglers(const dc_child *child, dc_execution *execution) {
    for (int step = 0; step < STEPS_OF_GRACE && has_stragglers(child); step++)
        poll(NULL, 0, STEP_MILLISECONDS);
    if (has_stragglers(child))
        execution->note = "the program left processes running, which were killed after a second; "
                          "what they would have written later was not compared";
}

static dc_status read_output(const dc_program *program, const dc_child *child, dc_capture *capture,
                             dc_error *error) {
    static const char name[] = "standard output";
    char *data;
    size_t bytes;
    DC_TRY(dc_at(
        name,
        dc_load_file(&capture->pool, dc_child_file(child, "stdout").text, &data, &bytes, error),
        error));
    return dc_pieces_of_bytes(&capture->pool, name, data, bytes, &program->filter, &capture->pieces,
                              error);
}

/* A file that only some repetitions write is a difference between them. */
static dc_status read_watches(const dc_program *program, dc_capture *capture, dc_error *error) {
    for (int i = 0; i < program->watches.files.count; i++) {
        const dc_watch *watch = program->watches.files.at[i];
        if (dc_watch_was_written(watch))
            DC_TRY(dc_pieces_of_file(&capture->pool, watch->name, watch->path, &program->filter,
                                     &capture->pieces, error));
        else if (!program->runs)
            return DC_CANNOT(error, "the program did not write %s%s", watch->name,
                             watch->original ? ", which was there before it ran" : "");
    }
    return DC_OK;
}

static void check_room(const dc_watches *watches, dc_execution *execution) {
    for (int i = 0; i < watches->files.count; i++) {
        dc_path path;
        dc_print(path.text, sizeof path.text, "%s", ((dc_watch *)watches->files.at[i])->path);
        dc_child_had_room(dirname(path.text), execution);
    }
}

static dc_status read_journal(const dc_program *program, dc_capture *capture, dc_error *error) {
    char *data;
    DC_TRY(dc_at(
        "the simulator's journal",
        dc_load_file(&capture->pool, journal_path(program).text, &data, &capture->bytes, error),
        error));
    return dc_journal_parse(&capture->pool, data, capture->bytes,
                            &program->request->ignored_kernels, &capture->journal, error);
}

static void sum_up(dc_capture *capture) {
    capture->hash = dc_hash_pieces(capture->journal.hash, &capture->pieces);
    capture->blank = !capture->journal.results;
    for (int i = 0; i < capture->pieces.count; i++) {
        const dc_piece *piece = capture->pieces.at[i];
        capture->blank &= dc_piece_is_blank(piece);
        capture->bytes += piece->bytes;
    }
}

static dc_status run(dc_program *program, const dc_case *c, const dc_repetition *repetition,
                     dc_child *child, dc_capture *capture, dc_execution *execution,
                     dc_error *error) {
    bool simulated = program->simulation.marks;
    DC_TRY(dc_child_open(child, error));
    child->words = c->kernel->command;
    child->directory = c->kernel->directory;
    child->input = program->input;
    child->threads = repetition->workers;
    child->timeout = c->regimen.timeout;
    DC_TRY(dc_watches_reset(&program->watches, error));
    if (simulated)
        DC_TRY(simulate(program, repetition, &capture->pool, child, error));
    if (dc_child_run(child, execution))
        await_stragglers(child, execution);
    if (simulated)
        hear_simulator(program, execution);
    check_room(&program->watches, execution);
    if (execution->ending != DC_RETURNED)
        return DC_OK;
    DC_TRY(read_output(program, child, capture, error));
    /* Nothing that the program left running may still write. */
    dc_child_close(child);
    DC_TRY(read_watches(program, capture, error));
    if (simulated)
        DC_TRY(read_journal(program, capture, error));
    sum_up(capture);
    return DC_OK;
}

void dc_capture_run(dc_program *program, const dc_case *c, const dc_repetition *repetition,
                    dc_capture *capture, dc_execution *execution) {
    dc_child child = {0};
    dc_error error;
    if (run(program, c, repetition, &child, capture, execution, &error) != DC_OK) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "%s", error.message);
    }
    dc_child_close(&child);
}
