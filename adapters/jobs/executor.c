/* The executor that gives each PE of a job its rows, and puts their answers together. */
#include "adapters/jobs/jobs.h"
#include "adapters/jobs/launch.h"
#include "verifier/repeat/buffers.h"

#include <sched.h>

/* A PE outlasts the timeout by this long, so that detcheck is the one to report a hang. */
enum { LEAST_SECONDS_TO_START = 60, EXTRA_PATIENCE = 60, PAGE_BYTES = 4096 };

typedef struct jobs {
    dc_executor executor;
    dc_buffers buffers;
    dc_execution failed_start; /* which would only fail again, and slowly */
    bool has_started;
    bool damaged;
    dc_running_job running[DC_RUNNERS];
} jobs;

static const char *refusal(const dc_case *c, const dc_pes *pes) {
    bool active_set =
        strcmp(c->kernel->interface, "openshmem") == 0 && !dc_job_uses_teams(c->kernel);
    if (active_set && pes->size > 1 && pes->stride & (pes->stride - 1))
        return "the stride of an active set must be a power of two";
    return pes->width > INT32_MAX ? "the library counts elements in an int" : NULL;
}

static bool fit_buffers(dc_buffers *buffers) {
    for (int i = 0; i < buffers->count; i++) {
        dc_slot *slot = &buffers->slots[i];
        size_t bytes = (dc_buffers_slot_bytes(buffers, i) / PAGE_BYTES + 1) * PAGE_BYTES;
        if (slot->bytes >= bytes)
            continue;
        free(slot->base);
        slot->base = aligned_alloc(PAGE_BYTES, bytes);
        slot->bytes = slot->base ? bytes : 0;
        if (!slot->base)
            return false;
    }
    return true;
}

/* Between a PE's message and its rows of `values` and `out`. */
static void copy_rows(const dc_buffers *buffers, const dc_pes *pes, int pe, unsigned char *rows,
                      bool sending) {
    size_t bytes = (size_t)pes->width * (size_t)dc_types[buffers->arrays[0].dtype].bytes;
    for (int array = 0; array < 2; array++)
        for (int64_t call = 0; call < pes->calls; call++, rows += bytes) {
            unsigned char *row = (unsigned char *)buffers->arrays[array].data +
                                 (size_t)(call * pes->count + pe) * bytes;
            memcpy(sending ? rows : row, sending ? row : rows, bytes);
        }
}

static size_t bytes_on_a_pe(const dc_problem *problem) {
    return 2 * dc_array_bytes(&problem->values) / (size_t)problem->groups.pes.count;
}

static int cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : INT_MAX;
}

static bool write_orders(jobs *j, dc_running_job *job, const dc_case *c, const dc_problem *problem,
                         const dc_repetition *repetition) {
    const dc_pes *pes = &problem->groups.pes;
    dc_buffers_list(&j->buffers, c->kernel, problem, 0);
    if (!fit_buffers(&j->buffers))
        return false;
    dc_buffers_fill(&j->buffers, c->kernel, problem, repetition);
    dc_wire_order order = {
        .seed = repetition->seed,
        .calls = pes->calls,
        .n = pes->width,
        .patience = (int64_t)(c->regimen.timeout < 1e9 ? c->regimen.timeout : 1e9) + EXTRA_PATIENCE,
        .use_teams = dc_job_uses_teams(c->kernel),
        .crowded = job->launch.nodes == 1 && job->pes >= cores() + repetition->timed,
        .fresh = repetition->index % 2 == 0 && !repetition->timed,
        .timed = repetition->timed,
        .dtype = (int32_t)problem->dtype,
        .reduce = (int32_t)problem->reduce,
        .start = (int32_t)pes->start,
        .stride = (int32_t)pes->stride,
        .size = (int32_t)pes->size,
        .in_place = pes->in_place,
        .offset = (int32_t)((uintptr_t)j->buffers.arrays[0].data % 256),
        .poison = dc_poison_byte(repetition, DC_POISON_GUARDS),
    };
    for (int pe = 0; pe < job->pes; pe++) {
        dc_wire_message *message = &job->messages[pe];
        if (!dc_wire_resize(message, sizeof order + bytes_on_a_pe(problem)))
            return false;
        memcpy(message->data, &order, sizeof order);
        copy_rows(&j->buffers, pes, pe, message->data + sizeof order, true);
    }
    return true;
}

static void read_answers(jobs *j, const dc_running_job *job, const dc_problem *problem,
                         dc_execution *execution) {
    for (int pe = 0; pe < job->pes && execution->ending == DC_RETURNED; pe++) {
        const dc_wire_message *message = &job->messages[pe];
        const dc_wire_answer *answer = (const dc_wire_answer *)message->data;
        if (*answer->text || message->bytes != sizeof *answer + bytes_on_a_pe(problem)) {
            execution->ending = DC_FAILED;
            dc_print(execution->message, sizeof execution->message, "on PE %d, %.*s", pe,
                     (int)sizeof answer->text,
                     *answer->text ? answer->text : "the answer has the wrong length");
            return;
        }
        execution->seconds =
            answer->seconds > execution->seconds ? answer->seconds : execution->seconds;
        if (answer->stray && !execution->damage.cause)
            execution->damage = dc_diagnosed(
                DC_CAUSE_OUT_OF_BOUNDS,
                "on PE %d, the library wrote beside source or dest, or to them after it returned",
                pe);
        copy_rows(&j->buffers, &problem->groups.pes, pe, message->data + sizeof *answer, false);
    }
    dc_arrays_put(&execution->outputs, &j->buffers.arrays[1], false);
}

static bool start(jobs *j, dc_running_job *job, const dc_case *c, dc_execution *execution) {
    double timeout = c->regimen.timeout;
    if (j->failed_start.ending != DC_RETURNED) {
        *execution = j->failed_start;
        return false;
    }
    if (dc_job_start(job, &c->site.job, c->source->pes,
                     timeout > LEAST_SECONDS_TO_START ? timeout : LEAST_SECONDS_TO_START,
                     execution))
        return j->has_started = true;
    if (!j->has_started)
        j->failed_start = *execution;
    return false;
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    jobs *j = (jobs *)self;
    dc_running_job *job = &j->running[repetition->runner % c->regimen.launches];
    const char *reason = refusal(c, &problem->groups.pes);
    if (!reason && !job->keeper && !start(j, job, c, execution))
        return;
    if (reason || !write_orders(j, job, c, problem, repetition)) {
        execution->ending = reason ? DC_REFUSED : DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "%s",
                 reason ? reason : "out of memory");
        return;
    }
    execution->launch = job->launch;
    if (!dc_job_ask(job, c->regimen.timeout, execution))
        return;
    read_answers(j, job, problem, execution);
    if (execution->ending == DC_RETURNED && !execution->damage.cause)
        execution->damage = dc_buffers_inspect(&j->buffers, c->kernel, problem, repetition);
    j->damaged |= execution->damage.cause == DC_CAUSE_OUT_OF_BOUNDS;
}

static void stop_all(jobs *j) {
    for (int i = 0; i < DC_RUNNERS; i++)
        dc_job_stop(&j->running[i]);
}

/* A launch is too dear to give up for an error that the library reported in good order. */
static void finish(dc_executor *self, const dc_case *c, bool tainted, dc_execution *execution) {
    (void)c;
    (void)execution;
    jobs *j = (jobs *)self;
    if (tainted && j->damaged)
        stop_all(j);
    j->damaged = false;
}

static void close_jobs(dc_executor *self) {
    jobs *j = (jobs *)self;
    stop_all(j);
    for (int i = 0; i < DC_MAX_BUFFERS; i++)
        free(j->buffers.slots[i].base);
    free(j);
}

dc_status dc_jobs_open(dc_executor **executor, dc_error *error) {
    jobs *j = calloc(1, sizeof *j);
    if (!j)
        return DC_NO_MEMORY(error);
    j->executor = (dc_executor){.rerunnable = true,
                                .guards = true,
                                .execute = execute,
                                .finish = finish,
                                .close = close_jobs};
    *executor = &j->executor;
    return DC_OK;
}
