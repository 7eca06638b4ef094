#include "verifier/timing/measure.h"

#include "verifier/base/clock.h"
#include "verifier/repeat/inquiry.h"
#include "verifier/timing/findings.h"
#include "verifier/timing/machine.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* The findings are looked at after the fewest rounds, and then each time there are half as many
 * more. */
enum { FEWEST_ROUNDS = 12, MOST_ROUNDS = 300, SHARE_OF_MEMORY = 4 };

/* Saving comes between two rounds, so rarely that it disturbs few samples. */
enum { SECONDS_BETWEEN_SAVES = 1, SHARE_OF_TIME = 100 };

/* A point in its heat. Points may share the subject and the executor, which the first of them owns.
 */
typedef struct lane {
    dc_timed *point;
    struct lane *input, *engine;
    dc_subject subject;
    dc_executor *executor;
    const struct lane *last; /* that the executor ran */
    dc_hash judged;
} lane;

typedef struct course {
    dc_timing *timing;
    const dc_registry *registry;
    const dc_request *request;
    dc_error *error;
    int done; /* points */
    int heat;
    lane *lanes;
    int count;
    dc_timing_saver saver;
    double next_save;
} course;

static void drop(course *k, dc_timed *point, dc_verdict verdict, const char *reason) {
    point->verdict = verdict;
    point->reason = dc_pool_print(&k->timing->pool, "%s", reason);
}

/* Its check came before, but a kernel may be right at first and not later. */
static void judge(course *k, lane *l, const dc_execution *execution) {
    const dc_case *c = l->point->c;
    dc_hash hash = dc_hash_arrays((dc_hash){0}, &execution->outputs, true);
    dc_judgement judgement;
    char reason[400];
    if (c->kernel->form == DC_FORM_PROGRAM || dc_hash_equal(hash, l->judged))
        return;
    l->point->varies |= !dc_hash_equal(l->judged, (dc_hash){0});
    l->judged = hash;
    dc_judge(&l->input->subject, &c->contract, &execution->outputs, &judgement);
    for (dc_check check = 0; check < (dc_check)DC_CHECKS; check++) {
        bool is_violated =
            judgement.checks[check].violated || (check == DC_CHECK_REPEATABLE && l->point->varies);
        if (!is_violated || !dc_requires(&c->contract, check))
            continue;
        dc_print(reason, sizeof reason, "%s fails in a timed call: %s", dc_check_names[check],
                 judgement.checks[check].violated ? judgement.checks[check].why
                                                  : "its bits are not those of the one before");
        drop(k, l->point, DC_FAIL, reason);
        return;
    }
}

static dc_status call(course *k, lane *l, int64_t round, bool counts) {
    dc_timed *point = l->point;
    dc_executor *executor = l->engine->executor;
    dc_repetition repetition = dc_inquiry_repetition(&(dc_inquiry){.c = point->c}, 0, round);
    dc_execution execution = {0};
    repetition =
        (dc_repetition){round,          repetition.model,          repetition.seed,
                        .placement = 1, .workers = point->workers, .poison = repetition.poison,
                        .timed = true};
    executor->execute(executor, point->c, &l->input->subject.problem, &repetition, &execution);
    l->engine->last = l;
    if (executor->stopped)
        return DC_CANNOT(k->error, "the run was stopped");
    double value = dc_is_counted(point)
                       ? (double)execution.counts.instructions
                       : fmax(execution.seconds, 1e-9 * !point->c->station->terms.metric);
    if (execution.damage.cause && dc_requires(&point->c->contract, DC_CHECK_MEMORY))
        drop(k, point, DC_FAIL, execution.damage.evidence);
    else if (execution.ending != DC_RETURNED)
        drop(k, point,
             execution.ending == DC_REFUSED  ? DC_SKIP
             : execution.ending == DC_FAILED ? DC_ERROR
                                             : DC_FAIL,
             execution.message);
    else if (!(value > 0))
        drop(k, point, DC_SKIP, "nothing ran on the simulated GPU");
    else
        judge(k, l, &execution);
    point->counts = counts && !point->samples.count ? execution.counts : point->counts;
    return counts && point->verdict == DC_PASS ? dc_samples_add(&point->samples, value, k->error)
                                               : DC_OK;
}

static int64_t rounds_asked(const dc_timed *point) {
    return point->c->station->reps ? point->c->station->reps : dc_is_counted(point);
}

/* After another point, a runner has to set up, and to start or stop threads. */
static dc_status take_turn(course *k, lane *l, int64_t round) {
    const dc_timed *point = l->point;
    const dc_timing_terms *terms = &point->c->station->terms;
    int64_t warmup = round               ? l->engine->last != l && !point->c->kernel->command
                     : terms->has_warmup ? terms->warmup
                                         : 1;
    if (rounds_asked(point) && round >= rounds_asked(point))
        return DC_OK;
    for (int64_t i = 0; !dc_is_counted(point) && point->verdict == DC_PASS && i < warmup; i++)
        DC_TRY(call(k, l, round, false));
    return point->verdict == DC_PASS ? call(k, l, round, true) : DC_OK;
}

static dc_status gauge_machine(course *k) {
    bool done[DC_MAX_WORKERS + 1] = {false};
    for (const lane *l = k->lanes; l < k->lanes + k->count; l++) {
        int workers = l->point->workers;
        if (!dc_can_scale(l->point) || !l->point->c->station->has_workers || workers < 2 ||
            workers > k->timing->cores || done[workers])
            continue;
        double efficiency = dc_offered_efficiency(workers);
        done[workers] = true;
        if (!isnan(efficiency))
            DC_TRY(dc_samples_add(&k->timing->offered[workers], efficiency, k->error));
    }
    return DC_OK;
}

static dc_status is_settled(course *k, bool *settled) {
    DC_TRY(dc_find_timing(k->timing, k->heat, k->error));
    *settled = true;
    for (int i = 0; i < k->timing->findings.count; i++) {
        const dc_timing_finding *finding = k->timing->findings.at[i];
        *settled &=
            finding->settled || finding->point->c->station->terms.allowed & DC_BIT(finding->gate);
    }
    return DC_OK;
}

static dc_status save_if_due(course *k) {
    double started = dc_now();
    if (started < k->next_save)
        return DC_OK;
    DC_TRY(dc_find_timing(k->timing, -1, k->error));
    k->timing->findings = (dc_items){0};
    DC_TRY(k->saver.save(k->saver.user, k->error));
    k->next_save = dc_now() + fmax(SECONDS_BETWEEN_SAVES, SHARE_OF_TIME * (dc_now() - started));
    return DC_OK;
}

/* Every other round goes backwards, so that no point always comes first. */
static dc_status run_heat(course *k, double deadline) {
    const dc_request *request = k->request;
    int64_t fewest = 0;
    bool is_open = false;
    for (const lane *l = k->lanes; l < k->lanes + k->count; l++) {
        int64_t asked = rounds_asked(l->point);
        is_open |= !asked;
        asked = asked ? asked : FEWEST_ROUNDS;
        fewest = asked > fewest ? asked : fewest;
    }
    bool settled = !is_open;
    for (int64_t round = 0, look = fewest;
         round < fewest || (!settled && round < MOST_ROUNDS && dc_now() < deadline);) {
        if (request->progress)
            request->progress(request->progress_user, k->done, k->timing->points.count,
                              (k->done + k->count * fmin((double)round / (double)fewest, 0.99)) /
                                  k->timing->points.count,
                              k->lanes->point->c->kernel->name);
        for (int i = 0; i < k->count; i++)
            DC_TRY(take_turn(k, &k->lanes[round % 2 ? k->count - 1 - i : i], round));
        DC_TRY(gauge_machine(k));
        DC_TRY(save_if_due(k));
        if (++round == look && is_open) {
            DC_TRY(is_settled(k, &settled));
            look += look / 2;
        }
    }
    return DC_OK;
}

static bool share_an_engine(const dc_case *a, const dc_case *b) {
    return a->kernel == b->kernel && a->source->pes == b->source->pes &&
           a->options->used == b->options->used &&
           memcmp(a->options->text, b->options->text, (size_t)a->options->used) == 0 &&
           dc_hash_equal(dc_site_hash(&a->site), dc_site_hash(&b->site));
}

static dc_status enter(course *k, dc_timed *point) {
    const dc_case *c = point->c;
    lane *l = &k->lanes[k->count++];
    *l = (lane){point, k->lanes, k->lanes};
    while (!dc_hash_equal(l->input->point->c->source->hash, c->source->hash))
        l->input++;
    while (!share_an_engine(l->engine->point->c, c))
        l->engine++;
    if (l->input == l) {
        DC_TRY(dc_source_make(c->source, 0, &l->subject, NULL, k->error));
        DC_TRY(dc_subject_solve(&l->subject, k->registry->oracle, k->error));
    }
    point->heat = k->heat;
    dc_size_up(point, &l->input->subject.problem);
    return l->engine == l ? k->registry->open_executor(c, &l->executor, k->error) : DC_OK;
}

static void clear(course *k) {
    for (lane *l = k->lanes; l < k->lanes + k->count; l++) {
        if (l->executor)
            l->executor->close(l->executor);
        dc_subject_free(&l->subject);
    }
    k->done += k->count;
    k->count = 0;
    k->heat++;
}

static double bytes_held(const course *k) {
    double bytes = 0;
    for (const lane *l = k->lanes; l < k->lanes + k->count; l++) {
        const dc_problem *problem = &l->input->subject.problem;
        double elements = (double)problem->values.count + (double)problem->groups.count;
        bytes +=
            (l->input == l ? 24 * elements + (l->subject.kept ? (double)sizeof(dc_exact) *
                                                                    (double)problem->groups.count
                                                              : 0)
                           : 0) +
            (l->engine == l ? 16 * elements : 0);
    }
    return bytes;
}

/* Inputs that do not fit into memory together go into several heats. */
static dc_status run_family(course *k, const dc_items *family, double seconds) {
    double room = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / SHARE_OF_MEMORY;
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < family->count; i++) {
        const dc_timed *point = family->at[i];
        const dc_timed *next = i + 1 < family->count ? family->at[i + 1] : NULL;
        status = enter(k, family->at[i]);
        if (status == DC_OK &&
            (!next || (!dc_hash_equal(next->c->source->hash, point->c->source->hash) &&
                       bytes_held(k) > room))) {
            status = run_heat(k, dc_now() + seconds * k->count);
            clear(k);
        }
    }
    clear(k);
    return status;
}

/* Each rival comes right after its point. */
static dc_status list_families(dc_timing *timing, dc_items *families, dc_error *error) {
    dc_index index = {0};
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < timing->points.count; i++) {
        dc_timed *point = timing->points.at[i];
        if (point->verdict != DC_PASS || point->is_rival)
            continue;
        dc_hash key = dc_point_key(point, NULL, DC_ANY_KERNEL | DC_ANY_AXIS);
        status = dc_sort_point(&timing->pool, &index, families, key, point, error);
        if (status == DC_OK && point->rival && point->rival->verdict == DC_PASS &&
            point->rival->heat == 0) {
            point->rival->heat = -1;
            status = dc_sort_point(&timing->pool, &index, families, key, point->rival, error);
        }
    }
    dc_index_free(&index);
    return status;
}

static void skip_idle_rivals(const dc_timing *timing) {
    for (int i = 0; i < timing->points.count; i++) {
        dc_timed *point = timing->points.at[i];
        if (!point->is_rival || point->verdict != DC_PASS || point->heat)
            continue;
        point->verdict = DC_SKIP;
        point->reason = "nothing is set against it";
    }
}

dc_status dc_measure(dc_timing *timing, const dc_registry *registry, const dc_request *request,
                     double seconds, dc_timing_saver saver, dc_error *error) {
    course k = {timing,
                registry,
                request,
                error,
                .heat = 1,
                .lanes = dc_pool_new(&timing->pool, sizeof(lane) * (size_t)timing->points.count),
                .saver = saver,
                .next_save = dc_now() + SECONDS_BETWEEN_SAVES};
    dc_items families = {0};
    DC_TRY(k.lanes ? list_families(timing, &families, error) : DC_NO_MEMORY(error));
    skip_idle_rivals(timing);
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < families.count; i++)
        status = run_family(&k, families.at[i], seconds / timing->points.count);
    if (request->progress)
        request->progress(request->progress_user, timing->points.count, timing->points.count, 1,
                          NULL);
    return status == DC_OK ? dc_find_timing(timing, -1, error) : status;
}
