#include "adapters/api/api.h"

dc_status dc_write_reports(const dc_request *request, const char *run, FILE *stream,
                           dc_error *error) {
    (void)request;
    (void)run;
    (void)stream;
    return DC_CANNOT(error, "not built yet");
}
