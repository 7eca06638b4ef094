/* The storage of launches and blocks. A block's is passed on to a later one of its launch. */
#include "adapters/sim/machine/warp.h"
#include "adapters/sim/machine/written.h"
#include "adapters/sim/tracer/tracer.h"

static SIM_LIST(sim_block *) resident;

/* The shared memory of launches that have ended. Fresh pages cost more than a short kernel. */
enum { MOST_KEPT = 256 };
static SIM_LIST(sim_shared_copy) kept;

static void keep_for_later(sim_shared_copy copy) {
    if (kept.count == MOST_KEPT)
        for (; kept.count; kept.count--)
            free(kept.at[kept.count - 1].storage);
    SIM_ADD(kept, copy);
}

/* A trace shows what an atomic found in unwritten memory, so it gets zeros. */
static sim_shared_copy new_copy(uint64_t bytes) {
    sim_shared_copy copy = {.region.bytes = bytes};
    for (int i = kept.count - 1; i >= 0 && !sim.tracing; i--)
        if (kept.at[i].region.bytes == bytes) {
            copy = kept.at[i];
            kept.at[i] = kept.at[--kept.count];
            return copy;
        }
    copy.storage = sim_new(sim_storage_bytes(bytes));
    sim_lay_out(&copy.region, copy.storage);
    return copy;
}

sim_launch *sim_new_launch(const sim_shape *shape, const void *parameters, bool *done) {
    sim_launch *launch = sim_new(sizeof *launch);
    const uint32_t *sides = shape->block;
    launch->shape = *shape;
    launch->number = ++sim.launches;
    launch->done = done;
    launch->parameters =
        memcpy(sim_new(shape->kernel->param_bytes), parameters, shape->kernel->param_bytes);
    launch->threads = (int)(sides[0] * sides[1] * sides[2]);
    launch->warps = (launch->threads + SIM_LANES - 1) / SIM_LANES;
    launch->blocks = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
    sim.most_blocks = launch->blocks > sim.most_blocks ? launch->blocks : sim.most_blocks;
    launch->capacity = sim.model->sms * sim_blocks_per_sm(sim.model, launch->threads,
                                                          (size_t)sim_static_shared(shape->kernel) +
                                                              shape->dynamic_shared);
    for (uint32_t thread = 0; thread < (uint32_t)launch->threads; thread++) {
        launch->thread_index[0][thread] = (uint16_t)(thread % sides[0]);
        launch->thread_index[1][thread] = (uint16_t)(thread / sides[0] % sides[1]);
        launch->thread_index[2][thread] = (uint16_t)(thread / sides[0] / sides[1]);
    }
    /* Cooperative groups keep their grid's barrier in a few zeroed words. */
    if (shape->cooperative)
        launch->workspace =
            sim_allocation_at(sim_allocate_variable((sim_token){.text = ""}, 64, false, false));
    return launch;
}

void sim_free_launch(sim_launch *launch) {
    for (sim_block *block; (block = launch->spare);) {
        launch->spare = block->next_spare;
        for (int i = 0; i < block->shared.count; i++)
            keep_for_later(block->shared.at[i]);
        for (int i = 0; i < launch->warps; i++) {
            free(block->warps[i].stack);
            free(block->warps[i].copies.at);
            free(block->warps[i].writers.at);
        }
        free(block->shared.at);
        free(block->exits.at);
        free(block->warps);
        free(block);
    }
    if (launch->workspace)
        sim_release(launch->workspace);
    *launch->done = true;
    free(launch->parameters);
    free(launch);
}

static void start_warp(sim_block *block, int number) {
    sim_warp *warp = &block->warps[number];
    int threads = block->launch->threads - number * SIM_LANES;
    warp->block = block;
    warp->first_thread = number * SIM_LANES;
    warp->live = threads >= SIM_LANES ? UINT32_MAX : (1U << threads) - 1;
    warp->barrier = -1;
    warp->loops = warp->poll_count = 0;
    warp->last_poll = NULL;
    warp->cycle = (sim_cycle){0};
    warp->has_origin = 0;
    memset(warp->rounds, 0, sizeof warp->rounds);
    sim_enter_kernel(warp);
}

sim_block *sim_admit_block(sim_launch *launch) {
    const uint32_t *grid = launch->shape.grid;
    sim_block *block = launch->spare;
    if (block) {
        launch->spare = block->next_spare;
    } else {
        block = sim_new(sizeof *block);
        block->warps = sim_new(sizeof *block->warps * (size_t)launch->warps);
    }
    block->launch = launch;
    block->number = launch->admitted++;
    block->index[0] = (uint32_t)(block->number % grid[0]);
    block->index[1] = (uint32_t)(block->number / grid[0] % grid[1]);
    block->index[2] = (uint32_t)(block->number / grid[0] / grid[1]);
    block->live_warps = launch->warps;
    block->exits.count = 0;
    block->place = SIM_ADD(resident, block);
    memset(block->barriers, 0, sizeof block->barriers);
    for (int i = 0; i < block->shared.count; i++)
        sim_unwrite(&block->shared.at[i].region);
    for (int i = 0; i < launch->warps; i++)
        start_warp(block, i);
    if (sim.tracing)
        sim_trace_block(block);
    launch->resident++;
    return block;
}

void sim_retire_block(sim_block *block) {
    /* Only a fault leaves paths behind. */
    for (sim_warp *warp = block->warps; warp < block->warps + block->launch->warps; warp++)
        for (; warp->path_count; warp->path_count--)
            sim_leave_frames(warp->paths[warp->path_count - 1].frame,
                             warp->paths[warp->path_count - 1].mask);
    resident.at[block->place] = resident.at[--resident.count];
    resident.at[block->place]->place = block->place;
    block->next_spare = block->launch->spare;
    block->launch->spare = block;
    block->launch->resident--;
}

sim_block *sim_resident_block(int number) {
    return number < resident.count ? resident.at[number] : NULL;
}

sim_region *sim_stale_shared_region(sim_block *block, uint64_t address) {
    int number = sim_shared_number(address);
    for (int i = 0; i < block->shared.count; i++)
        if (block->shared.at[i].region.base == sim_shared_address(number))
            return &block->shared.at[i].region;
    const sim_shared *variable = sim_shared_variable(number);
    if (!variable)
        return NULL;
    size_t bytes =
        number == SIM_DYNAMIC_SHARED ? block->launch->shape.dynamic_shared : variable->bytes;
    sim_shared_copy copy = new_copy(bytes);
    copy.region.base = sim_shared_address(number);
    sim_unwrite(&copy.region);
    int place = SIM_ADD(block->shared, copy);
    return &block->shared.at[place].region;
}

const sim_region *sim_shared_region(sim_block *block, uint64_t address) {
    sim_region *region = sim_stale_shared_region(block, address);
    if (region && region->stale)
        sim_refresh_all(region);
    return region;
}
