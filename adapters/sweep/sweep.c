#include "adapters/api/api.h"

dc_status dc_sweep(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    (void)request;
    (void)outcome;
    return DC_CANNOT(error, "not built yet");
}
