#include "adapters/api/api.h"

dc_status dc_submit_sweep(const dc_request *request, dc_format format, uint32_t style, FILE *stream,
                          dc_status *verdict, dc_error *error) {
    (void)request;
    (void)format;
    (void)stream;
    (void)style;
    (void)verdict;
    return DC_CANNOT(error, "not built yet");
}
