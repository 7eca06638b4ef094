/* What only the plots need of a result, as rows of the store. */
#ifndef DC_VERIFIER_PLOTS_SAVE_H
#define DC_VERIFIER_PLOTS_SAVE_H

#include "verifier/store/store.h"

/* Within the case's transaction. */
void dc_save_plots(dc_store *store, int64_t result_id, const dc_result *result);

#endif
