/* Folders that dc_generate fills. */
#ifndef DC_ADAPTERS_KIT_KIT_H
#define DC_ADAPTERS_KIT_KIT_H

#include <detcheck/detcheck.h>

/* dc_verify for a request with a "folder", in the library's floating-point mode and locale. */
dc_status dc_verify_folder(const dc_request *request, dc_outcome **outcome, dc_error *error);

#endif
