/* dc_prune: how much to keep. */
#include "reports/history/prune.h"

#include "adapters/api/api.h"

#include <ctype.h>

static dc_status read_retention(const dc_request *request, dc_retention *retention,
                                dc_error *error) {
    const char *age = request->older_than;
    *retention = (dc_retention){.dry_run = request->dry_run};
    if (!request->keep && !age)
        return DC_BAD(error, "say what to remove, as with --keep 30 or --older-than 90d");
    if (request->keep)
        DC_TRY(dc_parse_int("--keep", request->keep, 0, INT32_MAX, &retention->keep, error));
    /* Elsewhere a bare number is seconds, but whoever types 30 here means days. */
    if (age && (!isalpha((unsigned char)age[strlen(age) - 1]) ||
                dc_parse_duration("--older-than", age, &retention->seconds, error) != DC_OK))
        return DC_BAD(error,
                      "--older-than must be a time with its unit, such as 12h, 30d or 8w, "
                      "not '%s'",
                      age);
    if (age && age[strlen(age) - 1] == 'm')
        return DC_BAD(error,
                      "--older-than %s could be minutes or months: write %sin, or days as "
                      "in 90d",
                      age, age);
    return DC_OK;
}

static dc_status prune(const dc_request *request, dc_format format, FILE *stream, dc_error *error) {
    dc_retention retention;
    dc_store *store;
    dc_pruning pruning;
    dc_text text = {0};
    if (format != DC_FORMAT_TEXT && format != DC_FORMAT_JSON)
        return DC_BAD(error, "`prune` reports as text or JSON");
    DC_TRY(read_retention(request, &retention, error));
    DC_TRY(dc_store_open(request->db, false, &store, error));
    dc_status status = dc_prune_store(store, &retention, &pruning, error);
    if (status == DC_OK) {
        dc_report_pruning(&pruning, request->db, retention.dry_run, format, &text);
        status = dc_emit(&text, stream, error);
    }
    dc_pool_free(&pruning.pool);
    dc_store_close(store);
    return status;
}

dc_status dc_prune(const dc_request *request, dc_format format, FILE *stream, dc_error *error) {
    dc_caller caller = dc_enter();
    return dc_leave(&caller, prune(request, format, stream, error));
}
