/* dc_bisect: its options, and the parts put together. */
#include "adapters/api/api.h"
#include "adapters/bisect/gauges.h"
#include "reports/bisect/steps.h"

static dc_status check_options(const dc_request *request, bool by_bits, dc_error *error) {
    const dc_regimen *regimen = &request->flags.regimen;
    const dc_timing_terms *terms = &request->flags.timing;
    if (!request->good || !request->bad)
        return DC_BAD(error, "`bisect` needs --good REV and --bad REV, the two ends of the range");
    if (!request->flags.command.count)
        return DC_BAD(error, "there is no command to run; name one after --");
    if (regimen->configurations > 1)
        return DC_BAD(error, "--workers: `bisect` takes one count");
    if (by_bits && (terms->metric || terms->thresholds[DC_REGRESSION] > 0))
        return DC_BAD(error, "--metric and --min-ratio need --by time");
    if (!by_bits && request->watches.count + request->ignores.count)
        return DC_BAD(error, "--watch and --ignore need --by bits");
    if (!by_bits && regimen->reps &&
        (regimen->reps < DC_FEWEST_PAIRS || regimen->reps > DC_MOST_SAMPLES_COMPARED))
        return DC_BAD(error, "--reps: the rank test takes from %d to %d pairs of runs",
                      DC_FEWEST_PAIRS, DC_MOST_SAMPLES_COMPARED);
    return DC_OK;
}

static dc_status list_side(void *user, const dc_commit *before, const char *parent, dc_items *line,
                           dc_error *error) {
    return dc_list_side(&((dc_gauges *)user)->history, before, parent, line, error);
}

static dc_status read_options(const dc_request *request, dc_gauges *gauges, dc_bisection *bisection,
                              dc_error *error) {
    static const char *const measures[] = {"time", "bits", NULL};
    int measure = 0;
    if (request->by)
        DC_TRY(
            dc_at("--by", dc_parse_name("measure", request->by, measures, &measure, error), error));
    bisection->by_bits = measure == 1;
    DC_TRY(check_options(request, bisection->by_bits, error));
    bisection->least = dc_threshold(&request->flags.timing, DC_REGRESSION);
    if (request->budget)
        DC_TRY(dc_parse_duration("--budget", request->budget, &bisection->budget, error));
    if (request->flags.timing.metric)
        DC_TRY(dc_metric_compile(request->flags.timing.metric, &gauges->metric, error));
    gauges->pacer =
        (dc_pacer){gauges, dc_sample_time, bisection->least, request->flags.regimen.reps};
    bisection->bench = bisection->by_bits
                           ? (dc_bench){gauges, dc_prepare_bits, dc_compare_bits, list_side}
                           : (dc_bench){gauges, dc_prepare_time, dc_compare_times, list_side};
    return dc_filter_compile(&request->ignores, &gauges->filter, error);
}

static dc_status search(const dc_request *request, dc_repository *repository, dc_gauges *gauges,
                        dc_bisection *bisection, dc_error *error) {
    DC_TRY(read_options(request, gauges, bisection, error));
    DC_TRY(dc_repository_open(bisection->pool, repository, error));
    DC_TRY(dc_list_range(&gauges->history, repository, request->good, request->bad,
                         &bisection->line, error));
    DC_TRY(dc_trees_open(&gauges->trees, request, error));
    DC_TRY(dc_find_steps(bisection, error));
    if (bisection->by_bits && !gauges->has_output && !bisection->steps.count)
        return DC_CANNOT(error, "there is nothing to compare: the command gave only white space, "
                                "NaNs or ignored lines; --watch names a file that it writes");
    return DC_OK;
}

static dc_status report(const dc_bisection *bisection, dc_format format, FILE *stream, FILE *notes,
                        dc_error *error) {
    dc_text text = {0};
    if (notes) {
        dc_report_doubts(bisection, &text);
        DC_TRY(dc_emit(&text, notes, error));
    }
    (format == DC_FORMAT_JSON ? dc_report_steps_json : dc_report_steps)(bisection, &text);
    return dc_emit(&text, stream, error);
}

dc_status dc_bisect(const dc_request *request, dc_format format, FILE *stream, FILE *notes,
                    dc_status *verdict, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_pool pool = {0};
    dc_repository repository;
    dc_gauges gauges = {request, {&pool}, {&pool, &repository, notes}};
    dc_bisection bisection = {&pool};
    gauges.line = &bisection.line;
    dc_status status = search(request, &repository, &gauges, &bisection, error);
    dc_trees_close(&gauges.trees);
    if (status == DC_OK)
        status = report(&bisection, format, stream, notes, error);
    *verdict = status == DC_OK ? dc_bisection_status(&bisection) : status;
    dc_metric_free(&gauges.metric);
    dc_filter_free(&gauges.filter);
    dc_pool_free(&pool);
    return dc_leave(&caller, status);
}
