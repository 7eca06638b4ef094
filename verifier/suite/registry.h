/* What the other folders give the verifier. One file in adapters/ fills it in. */
#ifndef DC_VERIFIER_SUITE_REGISTRY_H
#define DC_VERIFIER_SUITE_REGISTRY_H

#include "verifier/repeat/executor.h"
#include "verifier/suite/selection.h"
#include "verifier/suite/wanted.h"

typedef struct dc_registry {
    const dc_oracle *oracle;
    const dc_generator *generator;

    /* Reads "FILE" or "FILE:member", or copies the word's array in memory, and lays it out. The
     * caller frees the array's data. */
    dc_status (*read_array)(const dc_word *source, const dc_wanted *wanted, dc_array *array,
                            dc_error *error);

    /* Adds the dc_kernel_infos of a plugin, or with NULL of all the shipped ones. */
    dc_status (*list_kernels)(dc_pool *pool, const char *plugin, dc_items *kernels,
                              dc_error *error);

    /* Fills in what a selection's command says of its kernel, which has its operation. */
    dc_status (*read_command)(dc_pool *pool, const dc_selection *selection, const dc_operation *op,
                              bool bisecting, dc_kernel_info *kernel, dc_error *error);

    /* Fails, with the reason, if there is no real GPU. */
    dc_status (*find_gpu)(dc_gpu *gpu, dc_error *error);

    /* Adds the simulated models of a list, or with NULL all that run PTX for `oldest_arch`. An
     * unknown name is bad input, and a build without the simulator DC_UNABLE. */
    dc_status (*find_models)(const char *list, int oldest_arch, dc_site *site, dc_error *error);

    /* Fills in the site's job, or says in `missing` what to install. */
    dc_status (*find_job)(dc_pool *pool, const dc_kernel_info *kernel, const dc_regimen *regimen,
                          dc_site *site, dc_error *error);

    /* For cases of one plugin, command or function at one site, and for a job with one number of
     * PEs. The caller closes it. */
    dc_status (*open_executor)(const dc_case *first, dc_executor **executor, dc_error *error);

    /* Frees what the oracle keeps for the calling thread. May be NULL. */
    void (*end_thread)(void);
} dc_registry;

#endif
