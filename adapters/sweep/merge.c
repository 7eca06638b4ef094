#include "adapters/api/api.h"

dc_status dc_merge(const dc_request *request, const char *out, const char *const *inputs,
                   dc_outcome **outcome, dc_error *error) {
    (void)request;
    (void)out;
    (void)inputs;
    (void)outcome;
    return DC_CANNOT(error, "not built yet");
}
