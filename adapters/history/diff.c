#include "adapters/api/api.h"

dc_status dc_diff(const dc_request *request, const char *a, const char *b, dc_format format,
                  uint32_t style, FILE *stream, dc_status *verdict, dc_error *error) {
    (void)request;
    (void)a;
    (void)b;
    (void)format;
    (void)style;
    (void)stream;
    (void)verdict;
    return DC_CANNOT(error, "not built yet");
}
