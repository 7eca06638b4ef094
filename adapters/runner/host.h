/* A plugin inside a runner: loading it, and calling its kernels. */
#ifndef DC_ADAPTERS_RUNNER_HOST_H
#define DC_ADAPTERS_RUNNER_HOST_H

#include "adapters/runner/cuda.h"
#include "verifier/schedule/team.h"

/* Starts zeroed, but for `die` and the team's `give_up`. */
typedef struct dc_host {
    void (*die)(const dc_answer *last);
    const dc_plugin *plugin;
    int kernel_count;
    void (*set_plugin_threads)(int); /* of the OpenMP library that the plugin links, if any */

    unsigned char *arena;
    dc_arena_layout layout;

    dc_cuda cuda;
    dc_team team;
    bool set_up;
    dc_kernel kernel; /* a copy at this version's size */
    dc_call call;
    dc_order order; /* holds the call's strings and arrays */
    const dc_array *inputs[DC_MAX_ARRAYS + 1];
    dc_array *outputs[DC_MAX_ARRAYS + 1];
    const char *params[2 * DC_MAX_SETTINGS + 1];
    const char *options[2 * DC_MAX_SETTINGS + 1];
} dc_host;

/* Each fills in a zeroed answer. */
void dc_host_load(dc_host *host, const char *path, const char *place, dc_answer *answer);
void dc_host_serve(dc_host *host, const dc_order *order, dc_answer *answer);

/* Copies kernel `index` of the plugin, with the fields that it is too old to have zeroed. */
dc_kernel dc_host_kernel(const dc_host *host, int index);

/* Checks a descriptor, and copies what the verifier needs of it. */
dc_status dc_describe_kernel(const dc_kernel *kernel, dc_kernel_info *info, dc_error *error);

#endif
