#include "adapters/api/api.h"

dc_status dc_prune(const dc_request *request, dc_format format, FILE *stream, dc_error *error) {
    (void)request;
    (void)format;
    (void)stream;
    return DC_CANNOT(error, "not built yet");
}
