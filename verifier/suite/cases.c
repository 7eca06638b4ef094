/* One case of a plan: its id, its contract, and how it is repeated. */
#include "verifier/suite/plan.h"

#include <math.h>

/* A user's arrays make few cases, and generated inputs many. */
enum { REPS_ON_ARRAYS = 200, REPS_ON_GENERATED = 20 };

/* Each call of a command starts a process. */
enum { REPS_OF_COMMAND = 20, REPS_OF_COMMAND_IN_SET = 3 };

/* On a large grid, the repetitions of each worker count make about so many updates of a cell. */
#define MOST_UPDATES 1e8
#define SECONDS_FOR_AN_UPDATE 1e-7

/* A set's large members are there for faults of size, which show in every call. Their repetitions
 * cover about so many elements, or updates of a cell. */
#define MOST_ELEMENTS_IN_SET 2e6
#define BYTES_FOR_AN_ELEMENT 16

static double most_reps(const dc_point *point) {
    const dc_recipe *recipe = &point->batch->source.recipe;
    double updates = fmax(recipe->updates, 1);
    double elements = fmax(updates, recipe->bytes / BYTES_FOR_AN_ELEMENT);
    return fmax(point->from_set ? MOST_ELEMENTS_IN_SET / elements : MOST_UPDATES / updates, 2);
}

static int usual_reps(const dc_kernel_info *kernel, const dc_point *point) {
    if (kernel->form == DC_FORM_COMMAND)
        return point->from_set ? REPS_OF_COMMAND_IN_SET : REPS_OF_COMMAND;
    return point->batch->source.generator ? REPS_ON_GENERATED : REPS_ON_ARRAYS;
}

static dc_regimen with_defaults(dc_regimen regimen, const dc_kernel_info *kernel,
                                const dc_point *point) {
    const dc_source *source = &point->batch->source;
    /* One, an odd number, and a power of two above most core counts in CI. */
    static const int workers[] = {1, 3, 8};
    if (source->pes) {
        regimen.configurations = 1;
        regimen.workers[0] = source->pes;
    }
    if (!regimen.configurations && kernel->form != DC_FORM_PLUGIN &&
        !dc_in_list(kernel->handles, "workers")) {
        regimen.configurations = 1;
        regimen.workers[0] = 0;
    } else if (!regimen.configurations) {
        regimen.configurations = DC_COUNT(workers);
        memcpy(regimen.workers, workers, sizeof workers);
    }
    if (!regimen.reps)
        regimen.reps = (int64_t)fmin(usual_reps(kernel, point), most_reps(point));
    regimen.launches = regimen.launches ? regimen.launches : 1;
    regimen.schedule = regimen.schedule ? regimen.schedule : DC_BOTH;
    regimen.timeout =
        regimen.timeout > 0
            ? regimen.timeout
            : fmax(DC_DEFAULT_TIMEOUT, round(source->recipe.updates * SECONDS_FOR_AN_UPDATE));
    return regimen;
}

static bool xfail_matches(const dc_xfail *xfail, const dc_case *c) {
    const dc_source *source = c->source;
    return (!xfail->kernels.count || dc_words_match(&xfail->kernels, c->kernel->name)) &&
           (!xfail->inputs.count || dc_words_match(&xfail->inputs, source->label) ||
            dc_words_match(&xfail->inputs, source->recipe.name)) &&
           (!xfail->dtypes || xfail->dtypes & DC_BIT(source->recipe.dtype)) &&
           (!xfail->reductions || xfail->reductions & DC_BIT(source->recipe.reduce));
}

/* Asking for a parameter that the kernel lacks should show as a skip, not as fewer cases. */
static bool handles_params(const dc_selection *selection, const dc_case *c) {
    for (int i = 0; i < selection->params.count; i++) {
        const char *name = ((dc_word *)selection->params.at[i])->name;
        for (const dc_param_schema *param = c->source->op->params; param->name; param++)
            if (param->optional && strcmp(param->name, name) == 0 &&
                !dc_in_list(c->kernel->handles, name))
                return false;
    }
    return true;
}

static dc_status join(dc_case *into, const dc_case *c, dc_error *error) {
    dc_contract *contract = &into->contract;
    dc_regimen *regimen = &into->regimen;
    bool opposed = contract->nan && c->contract.nan && contract->nan != c->contract.nan;
    if (contract->accumulator != c->contract.accumulator || opposed)
        return DC_BAD(error,
                      "an earlier entry has %s on %s too, with another accumulator or NaN policy",
                      c->kernel->name, c->source->label);
    if (into->batching.count && c->batching.count &&
        memcmp(&into->batching, &c->batching, sizeof c->batching) != 0)
        return DC_BAD(error, "an earlier entry has %s on %s too, with another batch",
                      c->kernel->name, c->source->label);
    into->batching = c->batching.count ? c->batching : into->batching;
    contract->required |= c->contract.required;
    contract->nan = contract->nan ? contract->nan : c->contract.nan;
    contract->max_ulp = fmin(contract->max_ulp, c->contract.max_ulp);
    regimen->reps = regimen->reps > c->regimen.reps ? regimen->reps : c->regimen.reps;
    regimen->schedule = regimen->schedule == c->regimen.schedule ? regimen->schedule : DC_BOTH;
    regimen->timeout = fmax(regimen->timeout, c->regimen.timeout);
    regimen->launches =
        regimen->launches > c->regimen.launches ? regimen->launches : c->regimen.launches;
    into->optional &= c->optional;
    for (int i = 0; i < c->regimen.configurations; i++)
        DC_TRY(dc_regimen_add_workers(regimen, c->regimen.workers[i], error));
    /* Every model gets a configuration. */
    for (int i = 0; regimen->configurations < into->site.model_count; i++)
        regimen->workers[regimen->configurations++] = regimen->workers[i];
    return DC_OK;
}

static dc_status choose_clauses(const dc_selection *selection, const dc_kernel_info *kernel,
                                const dc_operation *op, dc_clauses *clauses, dc_error *error) {
    const dc_clauses batches = {.require =
                                    selection->batching.count ? DC_BIT(DC_CHECK_INVARIANT) : 0};
    uint32_t of_values =
        selection->clauses.require &
        ~(DC_BIT(DC_CHECK_REPEATABLE) | DC_BIT(DC_CHECK_MEMORY) | DC_BIT(DC_CHECK_INVARIANT));
    if (op->opaque && (of_values || selection->clauses.has_max_ulp))
        return DC_BAD(error, "%s has no oracle, so it cannot be held to `%s`", kernel->name,
                      of_values ? dc_check_names[__builtin_ctz(of_values)] : "max-ulp");
    *clauses = dc_clauses_over(dc_clauses_over(dc_kernel_clauses(kernel, op), &batches),
                               &selection->clauses);
    return DC_OK;
}

void dc_case_identify(dc_case *c) {
    c->hash = dc_hash_bytes(dc_hash_text(c->source->hash, c->kernel->name), c->options->text,
                            (size_t)c->options->used);
    dc_print(c->id, sizeof c->id, "%.16s", dc_hash_hex(c->hash).text);
}

void dc_plan_reseed(dc_plan *plan, uint64_t seed) {
    for (int i = 0; i < plan->batches.count; i++)
        dc_source_reseed(&((dc_batch *)plan->batches.at[i])->source, seed);
    for (int i = 0; i < plan->cases.count; i++)
        dc_case_identify(plan->cases.at[i]);
}

dc_status dc_plan_case(dc_plan *plan, const dc_selection *selection, const dc_kernel_info *kernel,
                       const dc_point *point, const dc_settings *options, dc_case **added,
                       dc_error *error) {
    const dc_source *source = &point->batch->source;
    dc_clauses clauses;
    DC_TRY(choose_clauses(selection, kernel, source->op, &clauses, error));
    dc_case c = {
        .ordinal = plan->cases.count,
        .kernel = kernel,
        .source = source,
        .options = options,
        .contract = dc_contract_for(&clauses, source->recipe.dtype),
        .regimen = with_defaults(selection->regimen, kernel, point),
        .batching = selection->batching,
        .station = selection->station,
    };
    dc_case_identify(&c);
    c.optional = point->from_set && handles_params(selection, &c);

    DC_TRY(dc_plan_site(plan, &c.regimen, kernel, &c.site, error));

    int64_t number;
    dc_hash key = dc_hash_bytes(dc_site_hash(&c.site), &c.hash, sizeof c.hash);
    DC_TRY(dc_index_intern(&plan->case_numbers, key, plan->cases.count, &number, error));
    if (number == plan->cases.count) {
        DC_TRY(dc_items_add(&plan->pool, &plan->cases, dc_pool_copy(&plan->pool, &c, sizeof c),
                            error));
        DC_TRY(dc_items_add(&plan->pool, &point->batch->cases, plan->cases.at[number], error));
    }
    *added = plan->cases.at[number];
    if (!dc_hash_equal((*added)->kernel->plugin_hash, kernel->plugin_hash))
        return DC_BAD(error, "two kernels are named '%s', in %s and in %s", kernel->name,
                      (*added)->kernel->plugin ? (*added)->kernel->plugin : "one command",
                      kernel->plugin ? kernel->plugin : "another; give each a `name`");
    DC_TRY(join(*added, &c, error));
    for (int i = 0; !plan->no_xfail && i < selection->xfails.count; i++)
        if (xfail_matches(selection->xfails.at[i], &c))
            DC_TRY(dc_items_add(&plan->pool, &(*added)->xfails, selection->xfails.at[i], error));
    return DC_OK;
}

static dc_status find_rows(const dc_case *c, dc_error *error) {
    dc_subject subject;
    dc_row_layout layout = {0};
    dc_status status = dc_source_make(c->source, 0, &subject, NULL, error);
    const char *unhandled =
        status == DC_OK ? dc_problem_unhandled(&subject.problem, c->kernel->handles) : NULL;
    if (status == DC_OK)
        status = dc_find_rows(&subject.problem, &c->batching, &layout, error);
    if (status == DC_OK && unhandled && c->optional)
        status =
            DC_CANNOT(error, "the inputs with rows need `%s`, which it does not take", unhandled);
    free(layout.starts);
    dc_subject_free(&subject);
    return status;
}

dc_status dc_plan_check_batches(const dc_plan *plan, dc_error *error) {
    const dc_kernel_info *settled = NULL;
    for (int i = 0; i < plan->cases.count; i++) {
        const dc_case *c = plan->cases.at[i];
        dc_error why;
        if (!c->batching.count || (c->optional && c->kernel == settled))
            continue;
        dc_status status = find_rows(c, &why);
        for (int j = 0; status != DC_OK && c->optional && j < plan->cases.count; j++) {
            const dc_case *other = plan->cases.at[j];
            dc_error why_not;
            dc_status found = other->kernel == c->kernel && other->batching.count
                                  ? find_rows(other, &why_not)
                                  : DC_BAD_INPUT;
            status = found == DC_OK ? DC_OK : status;
            why = found == DC_UNABLE ? why_not : why;
        }
        if (status != DC_OK)
            return DC_BAD(error, "there is no batch for %s in %s: %s", c->kernel->name,
                          c->optional ? "these inputs" : c->source->label, why.message);
        settled = c->kernel;
    }
    return DC_OK;
}
