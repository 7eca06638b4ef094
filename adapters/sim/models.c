#include "adapters/sim/models.h"

#include <detcheck/base/text.h>

static const sim_model models[] = {
    {"h100", "H100 (simulated by detcheck)", 90, 132, 2048, 32, 228 << 10, 1024, 80, 50, 1980000,
     2619000, 5120},
    {"a100", "A100 (simulated by detcheck)", 80, 108, 2048, 32, 164 << 10, 1024, 80, 40, 1410000,
     1593000, 5120},
    {"t4", "T4 (simulated by detcheck)", 75, 40, 1024, 16, 64 << 10, 0, 16, 4, 1590000, 5001000,
     256},
};

const sim_model *sim_model_at(int number) {
    return number < DC_COUNT(models) ? &models[number] : NULL;
}

dc_status sim_model_find(const char *name, const sim_model **model, dc_error *error) {
    const char *names[DC_COUNT(models) + 1] = {0};
    int index = 0;
    for (int i = 0; i < DC_COUNT(models); i++)
        names[i] = models[i].name;
    if (name)
        DC_TRY(dc_parse_name("GPU model", name, names, &index, error));
    *model = &models[index];
    return DC_OK;
}

int sim_blocks_per_sm(const sim_model *model, int threads, size_t shared_bytes) {
    size_t grain = model->arch >= 80 ? 128 : 256;
    if (threads < 1 || threads > 1024 || shared_bytes > (size_t)model->shared_per_sm)
        return 0;
    size_t shared = (shared_bytes + (size_t)model->reserved_shared + grain - 1) / grain * grain;
    int blocks = model->threads_per_sm / ((threads + 31) / 32 * 32);
    if (shared && (size_t)model->shared_per_sm / shared < (size_t)blocks)
        blocks = (int)((size_t)model->shared_per_sm / shared);
    return blocks < model->blocks_per_sm ? blocks : model->blocks_per_sm;
}
