#include "adapters/kit/calls.h"

#include "adapters/files/files.h"
#include "verifier/causes/experiments.h"
#include "verifier/repeat/fields.h"
#include "verifier/repeat/probes.h"

#include <detcheck/base/random.h>

/* A race can also leave a stray value in place of the identity, but not the same one each time. */
enum { NEUTRAL_REPS = 3 };

/* Results that are all values of another type already say much, so a few controls confirm it. */
enum { CONTROLS_FOR_ANOTHER_TYPE = 4 };

typedef struct making {
    dc_kit_writer *writer;
    dc_kit_case *c;
    const dc_source *source;
    const dc_subject *input;
    dc_contract contract;
    uint64_t seed;
    int controls;
    dc_kit_call *last;
} making;

static dc_status save(dc_kit_writer *writer, const dc_kit_call *call, const dc_array *array,
                      dc_kit_file *file, dc_error *error) {
    dc_pool *pool = writer->kit->pool;
    int64_t number;
    *file = (dc_kit_file){.array = array->name, .hash = dc_kit_hash(array)};
    DC_TRY(dc_index_intern(&writer->numbers, dc_hash_text((dc_hash){0}, file->hash.text),
                           writer->files.count, &number, error));
    if (number < writer->files.count) {
        *file = *(dc_kit_file *)writer->files.at[number];
        return DC_OK;
    }
    file->path = dc_pool_print(pool, DC_KIT_INPUTS "/%s.%s.npy", call->name, array->name);
    const char *path = file->path ? dc_kit_path(writer->kit, file->path) : NULL;
    DC_TRY(dc_items_add(pool, &writer->files, path ? file : NULL, error));
    writer->bytes += (double)(dc_npy_preamble_of(array).bytes + dc_array_bytes(array));
    return dc_write_arrays(path, &(dc_arrays){1, {*array}}, error);
}

static dc_hash hash_of(const dc_problem *problem) {
    return dc_hash_bytes(dc_hash_arrays((dc_hash){0}, &problem->inputs, false),
                         problem->params.text, (size_t)problem->params.used);
}

/* Adds a call that is `like` this in name, kind, label and repetitions. It becomes the last. */
static dc_status add(making *m, const dc_problem *problem, dc_kit_call like, dc_error *error) {
    dc_kit_writer *writer = m->writer;
    dc_pool *pool = writer->kit->pool;
    dc_array out = problem->capacity < 0 ? problem->outputs.items[0]
                                         : dc_vector("out", problem->dtype, problem->capacity);
    like.name = dc_pool_print(pool, "%02d-%s", writer->kit->cases.count, like.name);
    like.label = dc_pool_print(pool, "%s", like.label);
    like.params = problem->params;
    like.hash = hash_of(problem);
    like.shape = dc_array_shape_text(&problem->values);
    like.out_shape = dc_array_shape_text(&out);
    dc_kit_call *call = like.name && like.label ? dc_pool_copy(pool, &like, sizeof like) : NULL;
    if (!call)
        return DC_NO_MEMORY(error);
    DC_TRY(dc_items_add(pool, &m->c->calls, call, error));
    for (const dc_array_schema *schema = problem->op->arrays; schema->name; schema++) {
        const dc_array *array = dc_arrays_find(&problem->inputs, schema->name);
        if (array)
            DC_TRY(save(writer, call, array, &call->files[call->file_count++], error));
    }
    writer->calls++;
    writer->runs += call->reps;
    m->last = call;
    return DC_OK;
}

/* A short group has the same controls for every accumulator, and needs them only once. */
static dc_status add_control(making *m, const dc_problem *control, int64_t reps, dc_error *error) {
    dc_hash hash = hash_of(control);
    char name[32];
    for (int i = 0; i < m->c->calls.count; i++) {
        m->last = m->c->calls.at[i];
        if (m->last->kind == DC_CALL_CONTROL && dc_hash_equal(m->last->hash, hash))
            return DC_OK;
    }
    dc_print(name, sizeof name, "control-%d", ++m->controls);
    return add(m, control, (dc_kit_call){name, DC_CALL_CONTROL, "a control", reps}, error);
}

/* They share `reps` repetitions, and have one each at least. */
static dc_status add_controls(making *m, dc_kit_call *of, const dc_controls *plan, int64_t reps,
                              dc_error *error) {
    dc_pool *pool = m->writer->kit->pool;
    dc_kit_controls *set =
        dc_pool_copy(pool, &(dc_kit_controls){plan->accumulator, plan->needed}, sizeof *set);
    dc_problem control;
    DC_TRY(dc_items_add(pool, &of->controls, set, error));
    dc_status status = dc_problem_derive(plan->problem, &control, error);
    for (int64_t number = 0; status == DC_OK && number < plan->count; number++) {
        dc_controls_fill(plan, number, &control);
        status = add_control(m, &control, (reps + plan->count - 1) / plan->count, error);
        if (status == DC_OK)
            status = dc_items_add(pool, &set->calls, m->last, error);
    }
    dc_problem_free(&control);
    return status;
}

static dc_status add_own_controls(making *m, dc_error *error) {
    const dc_problem *problem = &m->input->problem;
    dc_kit_call *input = m->c->calls.at[0];
    int64_t reps = m->writer->reps;
    bool rounds = dc_rounds(problem->dtype, problem->reduce);
    dc_controls plan = dc_controls_plan(problem, m->contract.accumulator, reps, m->seed);
    DC_TRY(add_controls(m, input, &plan, rounds ? reps : 1, error));
    /* Only these tell a narrow accumulator from lost updates. */
    for (dc_dtype narrow = DC_F16; rounds && narrow <= DC_F32; narrow++) {
        if (!dc_is_narrower(narrow, problem->dtype, &m->contract))
            continue;
        plan = dc_controls_plan(problem, narrow, reps, m->seed);
        if (narrow != problem->dtype && plan.count > CONTROLS_FOR_ANOTHER_TYPE)
            plan.count = CONTROLS_FOR_ANOTHER_TYPE;
        DC_TRY(add_controls(m, input, &plan, 1, error));
    }
    return DC_OK;
}

static dc_status add_constant(making *m, uint64_t bits, dc_kit_call like, dc_error *error) {
    dc_problem probe;
    dc_status status = dc_problem_derive(&m->input->problem, &probe, error);
    if (status == DC_OK) {
        dc_problem_fill(&probe, bits);
        if (like.kind == DC_CALL_OUTSIDERS)
            dc_fill_outsiders(&probe, true);
        status = add(m, &probe, like, error);
    }
    dc_problem_free(&probe);
    return status;
}

static dc_status add_variation(making *m, int number, dc_error *error) {
    dc_subject probe;
    dc_short_text label;
    char name[32];
    dc_print(name, sizeof name, "probe-%d", number);
    dc_status status = dc_source_make(m->source, number, &probe, &label, error);
    if (status == DC_OK)
        status =
            add(m, &probe.problem, (dc_kit_call){name, DC_CALL_VARIATION, label.text, 1}, error);
    /* It may be shorter than the input, whose controls then say nothing about it. */
    if (status == DC_OK && probe.problem.values.count != m->input->problem.values.count) {
        dc_controls plan = dc_controls_plan(&probe.problem, m->contract.accumulator, 1, m->seed);
        status = add_controls(m, m->last, &plan, 1, error);
    }
    dc_subject_free(&probe);
    return status;
}

/* A kernel that loses the smallest normal too does more than flush. */
static dc_status add_tiny_constants(making *m, dc_error *error) {
    static const dc_kit_call subnormal = {"subnormal", DC_CALL_SUBNORMAL, "a probe of subnormals",
                                          1};
    static const dc_kit_call normal = {"normal", DC_CALL_NORMAL, "a probe of the smallest normal",
                                       1};
    const dc_problem *problem = &m->input->problem;
    bool has_subnormal = false;
    if (problem->reduce != DC_SUM || !dc_types[problem->dtype].is_float)
        return DC_OK;
    for (int64_t i = 0; i < problem->values.count && !has_subnormal; i++)
        has_subnormal = dc_is_subnormal(problem->dtype, dc_get(&problem->values, i));
    if (!has_subnormal)
        return DC_OK;
    DC_TRY(add_constant(m, 1, subnormal, error));
    return add_constant(m, dc_smallest_normal(problem->dtype), normal, error);
}

static dc_status add_for_groups(making *m, dc_error *error) {
    static const dc_kit_call ones = {"ones", DC_CALL_ONES, "a probe of all ones", 1};
    static const dc_kit_call neutral = {"neutral", DC_CALL_NEUTRAL, "a probe of neutral terms",
                                        NEUTRAL_REPS};
    static const dc_kit_call team = {"team", DC_CALL_TEAM, "a probe with 1 on every PE", 1};
    static const dc_kit_call outsiders = {"outsiders", DC_CALL_OUTSIDERS,
                                          "a probe with 1 on the team's PEs alone", 1};
    const dc_problem *problem = &m->input->problem;
    uint64_t one = dc_encode(problem->dtype, 1);
    DC_TRY(add_own_controls(m, error));
    if (dc_needs_ones(problem))
        DC_TRY(add_constant(m, one, ones, error));
    for (int number = 1; number <= m->input->probes; number++)
        DC_TRY(add_variation(m, number, error));
    DC_TRY(add_constant(m, dc_neutral(problem->dtype, problem->reduce), neutral, error));
    DC_TRY(add_tiny_constants(m, error));
    if (problem->groups.pes.size == problem->groups.pes.count)
        return DC_OK;
    DC_TRY(add_constant(m, one, team, error));
    return add_constant(m, one, outsiders, error);
}

static dc_status add_steps(making *m, const dc_array *state, int64_t steps, dc_kit_call like,
                           dc_error *error) {
    dc_problem part = dc_problem_steps(&m->input->problem, state, 0, steps);
    char name[32];
    dc_print(name, sizeof name, "%s-%d", like.name, m->c->calls.count);
    like.name = name;
    return add(m, &part, like, error);
}

/* A single step shows a cause best, and a stale halo takes more. */
static dc_status add_field(making *m, dc_field_probe kind, dc_error *error) {
    const dc_problem *problem = &m->input->problem;
    const dc_kit_call like = {"probe", DC_CALL_FIELD, dc_field_probe_labels[kind], 1};
    int64_t steps = dc_field_probe_steps(problem, kind);
    dc_arrays state = {0};
    dc_status status = steps ? dc_field_probe_make(problem, kind, m->seed, &state, error) : DC_OK;
    if (status == DC_OK && steps)
        status = add_steps(m, state.items, 1, like, error);
    if (status == DC_OK && steps > 1)
        status = add_steps(m, state.items, steps, like, error);
    dc_arrays_free(&state);
    return status;
}

static dc_status add_for_grid(making *m, dc_error *error) {
    static const dc_kit_call first[] = {{"probe", DC_CALL_STEPS, "step 1 alone", 1},
                                        {"probe", DC_CALL_STEPS, "a call of 2 steps", 1}};
    const dc_problem *problem = &m->input->problem;
    const dc_array *before = dc_arrays_find(&problem->inputs, "u_prev");
    const dc_array state[] = {problem->values, before ? *before : problem->values};
    for (int i = 0; i < DC_COUNT(first) && i + 1 < problem->grid.steps; i++)
        DC_TRY(add_steps(m, state, i + 1, first[i], error));
    for (dc_field_probe kind = 0; kind < DC_FIELD_PROBES; kind++)
        DC_TRY(add_field(m, kind, error));
    return DC_OK;
}

dc_status dc_kit_add_case(dc_kit_writer *writer, const dc_source *source, const dc_subject *input,
                          dc_error *error) {
    dc_kit *kit = writer->kit;
    const dc_recipe *recipe = &source->recipe;
    dc_kit_case c = {source->label, source->generator != NULL, recipe->dtype, recipe->reduce,
                     recipe->params};
    making m = {.writer = writer,
                .c = dc_pool_copy(kit->pool, &c, sizeof c),
                .source = source,
                .input = input,
                .contract = dc_contract_for(&kit->clauses, recipe->dtype),
                .seed = dc_random(kit->seed, source->hash.low, 0).word[0]};
    DC_TRY(dc_items_add(kit->pool, &kit->cases, m.c, error));
    DC_TRY(add(&m, &input->problem,
               (dc_kit_call){"input", DC_CALL_INPUT, "the input", writer->reps}, error));
    if (source->op->sparse) /* nothing rounds, so the input is its own control */
        return DC_OK;
    return (source->op->on_grid ? add_for_grid : add_for_groups)(&m, error);
}
