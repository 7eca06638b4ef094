/* dc_generate: which inputs a kit gets, and its folder, which is filled whole or not at all. */
#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "adapters/kit/calls.h"
#include "adapters/kit/guide.h"
#include "adapters/kit/manifest.h"
#include "adapters/starter/folders.h"
#include "verifier/base/interrupts.h"
#include "verifier/base/system.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each may cost the user a start of a program. */
enum { DEFAULT_REPS = 10 };

/* The manifest comes last, so that a folder with one is whole. */
static const struct {
    const char *name;
    void (*write)(const dc_kit *kit, dc_text *text); /* NULL for a folder */
} parts[] = {{DC_KIT_INPUTS},
             {DC_KIT_OUTPUTS},
             {DC_KIT_LIST, dc_kit_write_list},
             {DC_KIT_README, dc_kit_write_readme},
             {DC_KIT_MANIFEST, dc_manifest_write}};

typedef struct job {
    dc_plan plan;
    dc_kit kit;
    dc_kit_writer writer;
    dc_items made; /* paths, in their order, less the arrays' */
    dc_hold hold;  /* from the first of them on */
} job;

/* The brief set stays below 2^16 elements, where a 16-bit offset or count wraps. It also lacks
 * equal groups at offsets that no vector width divides. */
static dc_status add_default_inputs(job *j, dc_selection *selection, dc_error *error) {
    static const struct {
        const char *ops, *input;
    } more[] = {{"reduce,scan", "uniform:n=66000"},
                {"segmented_reduce,reduce_by_key,scatter", "repeated:n=1173,groups=51"},
                {"segmented_reduce,reduce_by_key,scatter", "tile-edges:n=66000,groups=90"},
                {"csr_build", "matrix:rows=2,columns=66000,density=0.6"}};
    dc_pool *pool = &j->plan.pool;
    DC_TRY(dc_words_add(pool, &selection->inputs, NULL, "brief", NULL, error));
    for (int i = 0; i < DC_COUNT(more); i++)
        if (dc_in_list(more[i].ops, j->kit.op->name))
            DC_TRY(dc_words_add(pool, &selection->inputs, NULL, more[i].input, NULL, error));
    return DC_OK;
}

static dc_status list_points(const dc_request *request, job *j, dc_items *points, dc_error *error) {
    dc_selection selection = request->flags;
    if (selection.ops.count != 1)
        return DC_BAD(error, "name one operation; `detcheck list ops` shows them");
    DC_TRY(dc_operation_find(((dc_word *)selection.ops.at[0])->text, &j->kit.op, error));
    if (j->kit.op->opaque)
        return DC_BAD(error,
                      "%s has no inputs or controls to generate; judge its outputs with "
                      "`detcheck verify %s --array ... --output ...`",
                      j->kit.op->name, j->kit.op->name);
    if (selection.arrays.count && selection.inputs.count)
        return DC_BAD(error, "give either arrays or inputs, not both");
    if (selection.regimen.configurations && !j->kit.op->collective)
        return DC_BAD(error, "--workers gives the PEs of allreduce; how %s runs is up to you",
                      j->kit.op->name);
    if (!selection.arrays.count && !selection.inputs.count)
        DC_TRY(add_default_inputs(j, &selection, error));
    bool *used = dc_pool_new(&j->plan.pool, (size_t)selection.inputs.count);
    if (!used)
        return DC_NO_MEMORY(error);
    DC_TRY(dc_plan_points(
        &j->plan, &selection, j->kit.op, selection.dtypes ? selection.dtypes : DC_BIT(DC_F32),
        selection.reductions ? selection.reductions : DC_BIT(DC_SUM), points, used, error));
    dc_error why_not = *error;
    if (!*why_not.message)
        dc_error_set(&why_not, "a bitwise reduction needs an integer --dtype");
    for (int i = 0; i < request->flags.inputs.count; i++)
        if (!used[i])
            return DC_BAD(error, "the input '%s' gives no case: %s",
                          ((dc_word *)selection.inputs.at[i])->text, why_not.message);
    return points->count ? DC_OK : DC_BAD(error, "there is no such case: %s", why_not.message);
}

/* As for a plugin, a set leaves out what needs an optional array or parameter, unless the user
 * names that. Any loop over a grid can take steps. */
static bool is_wanted(const dc_request *request, const dc_items *points, const dc_batch *batch,
                      const dc_problem *problem) {
    char handles[400] = "steps";
    for (int i = 0; i < points->count; i++)
        if (((dc_point *)points->at[i])->batch == batch && !((dc_point *)points->at[i])->from_set)
            return true;
    for (int i = 0; i < request->flags.params.count; i++) {
        const char *name = ((dc_word *)request->flags.params.at[i])->name;
        if (!dc_in_list(handles, name))
            dc_append(handles, sizeof handles, ",", "%s", name);
    }
    return !dc_problem_unhandled(problem, handles);
}

static dc_status add_cases(const dc_request *request, job *j, const dc_items *points,
                           dc_error *error) {
    for (int i = 0; i < j->plan.batches.count; i++) {
        const dc_batch *batch = j->plan.batches.at[i];
        dc_subject input;
        if (dc_hold_is_pressed(&j->hold))
            return DC_CANNOT(error, "interrupted");
        dc_status status = dc_source_make(&batch->source, 0, &input, NULL, error);
        if (status == DC_OK && is_wanted(request, points, batch, &input.problem))
            status = dc_kit_add_case(&j->writer, &batch->source, &input, error);
        dc_subject_free(&input);
        DC_TRY(dc_at(batch->source.label, status, error));
    }
    return j->kit.cases.count ? DC_OK : DC_BAD(error, "these options select no case");
}

static dc_status make_folders(job *j, dc_error *error) {
    dc_pool *pool = &j->plan.pool;
    struct stat facts;
    for (int i = 0; i < DC_COUNT(parts); i++) {
        const char *path = dc_kit_path(&j->kit, parts[i].name);
        if (!path)
            return DC_NO_MEMORY(error);
        if (lstat(path, &facts) == 0)
            return DC_BAD(error,
                          "%s is there already, and nothing is written over: name another "
                          "folder with --out",
                          path);
    }
    if (lstat(j->kit.folder, &facts) != 0)
        DC_TRY(dc_items_add(pool, &j->made, (char *)dc_kit_path(&j->kit, ""), error));
    DC_TRY(dc_make_folders(j->kit.folder, error));
    for (int i = 0; !parts[i].write; i++) {
        const char *path = dc_kit_path(&j->kit, parts[i].name);
        DC_TRY(dc_items_add(pool, &j->made, (char *)path, error));
        if (mkdir(path, 0777) != 0)
            return DC_BECAUSE(error, errno, "cannot make the folder %s", path);
    }
    return DC_OK;
}

static dc_status write_part(job *j, int part, dc_error *error) {
    const char *path = dc_kit_path(&j->kit, parts[part].name);
    dc_text text = {0};
    DC_TRY(dc_items_add(&j->plan.pool, &j->made, (char *)path, error));
    parts[part].write(&j->kit, &text);
    dc_status status = dc_replace_with_text(path, &text, error);
    dc_text_free(&text);
    return status;
}

static dc_status fill(const dc_request *request, job *j, dc_error *error) {
    dc_items points = {0};
    DC_TRY(list_points(request, j, &points, error));
    if (!request->out)
        return DC_BAD(error, "name the folder to fill: add --out DIR");
    j->hold = dc_hold_interrupts();
    DC_TRY(make_folders(j, error));
    DC_TRY(add_cases(request, j, &points, error));
    for (int part = 0; part < DC_COUNT(parts); part++)
        if (parts[part].write)
            DC_TRY(write_part(j, part, error));
    return DC_OK;
}

/* It allocates nothing, since a lack of memory may be why it is called. */
static void take_back(const job *j) {
    for (int i = 0; i < j->writer.files.count; i++) {
        char path[PATH_MAX];
        dc_print(path, sizeof path, "%s/%s", j->kit.folder,
                 ((dc_kit_file *)j->writer.files.at[i])->path);
        remove(path);
    }
    for (int i = j->made.count - 1; i >= 0; i--)
        remove(j->made.at[i]);
}

/* As a word that `verify` takes for no option or operation. */
static void add_folder(const dc_kit *kit, dc_text *text) {
    const dc_operation *op;
    dc_error unused;
    bool is_unclear = *kit->folder == '-' || dc_operation_find(kit->folder, &op, &unused) == DC_OK;
    const char *word = dc_pool_print(kit->pool, "%s%s", is_unclear ? "./" : "", kit->folder);
    dc_text_add_word(text, word ? word : "");
    text->failed |= !word;
}

static dc_status summarise(const dc_request *request, const job *j, FILE *stream, dc_error *error) {
    const dc_kit_writer *writer = &j->writer;
    bool is_small = writer->bytes < 1e6;
    dc_text text = {0};
    dc_text_add(&text,
                "%d case%s of %s, seed 0x%" PRIx64 ": %" PRId64 " calls, %" PRId64
                " with their repetitions, on %.1f %s of inputs.\n"
                "Run the rows of " DC_KIT_LIST " as " DC_KIT_README " in that folder shows. Then:"
                "\n\n ",
                j->kit.cases.count, dc_plural(j->kit.cases.count), j->kit.op->name, j->kit.seed,
                writer->calls, writer->runs, writer->bytes / (is_small ? 1e3 : 1e6),
                is_small ? "kB" : "MB");
    dc_text_add_word(&text, request->program);
    dc_text_add(&text, " verify");
    add_folder(&j->kit, &text);
    dc_text_add(&text, "\n");
    return dc_emit(&text, stream, error);
}

dc_status dc_generate(const dc_request *request, FILE *stream, dc_error *error) {
    dc_caller caller = dc_enter();
    int64_t reps = request->flags.regimen.reps;
    job j = {.plan = {.registry = &dc_registered,
                      .seed = request->has_seed ? request->seed : DC_DEFAULT_SEED}};
    j.kit = (dc_kit){.pool = &j.plan.pool,
                     .folder = request->out,
                     .seed = j.plan.seed,
                     .clauses = request->flags.clauses};
    j.writer = (dc_kit_writer){&j.kit, reps ? reps : DEFAULT_REPS};
    dc_status status = fill(request, &j, error);
    if (status != DC_OK)
        take_back(&j);
    dc_hold_release(&j.hold);
    if (status == DC_OK && stream)
        status = summarise(request, &j, stream, error);
    dc_index_free(&j.writer.numbers);
    dc_plan_free(&j.plan);
    return dc_leave(&caller, status);
}
