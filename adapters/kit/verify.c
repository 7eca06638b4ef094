#include "adapters/api/api.h"
#include "adapters/kit/kit.h"

dc_status dc_verify_folder(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    (void)request;
    (void)outcome;
    return DC_CANNOT(error, "not built");
}
