#include "adapters/api/api.h"

dc_status dc_init(const dc_request *request, FILE *stream, dc_error *error) {
    (void)request;
    (void)stream;
    return DC_CANNOT(error, "not built");
}
