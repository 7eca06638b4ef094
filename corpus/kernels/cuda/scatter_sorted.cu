/* Scatters that first gather each target's values. The sort is stable, so they are in the order
 * of their positions, whatever the timing. */
#include "corpus/kernels/cuda/groups.cuh"
#include "corpus/kernels/cuda/scatter.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace {

KERNEL void list_targets(Scatter s, uint32_t *targets, int64_t *elements) {
    FOR_EACH_THREAD (i, s.count) {
        targets[i] = uint32_t(s.target_of(i));
        elements[i] = i;
    }
}

KERNEL void find_offsets(const uint32_t *sorted, int64_t count, int64_t *offsets, int64_t targets) {
    FOR_EACH_THREAD (t, targets + 1) {
        int64_t low = 0;
        for (int64_t high = count; low < high;)
            if (int64_t middle = (low + high) / 2; sorted[middle] < t)
                low = middle + 1;
            else
                high = middle;
        offsets[t] = low;
    }
}

const char *run(const dc_call *call, size_t *bytes, void (*reduce)(Workspace &, const Groups &)) {
    Workspace workspace = {call, bytes};
    Scatter s(call);
    if (s.targets > UINT32_MAX)
        return "it takes fewer than 2^32 targets";
    cub::DoubleBuffer<uint32_t> targets(workspace.take<uint32_t>(s.count),
                                        workspace.take<uint32_t>(s.count));
    cub::DoubleBuffer<int64_t> elements(workspace.take<int64_t>(s.count),
                                        workspace.take<int64_t>(s.count));
    int64_t *offsets = workspace.take<int64_t>(s.targets + 1);
    int bits = 1;
    while (int64_t(1) << bits < s.targets)
        bits++;
    size_t sort_bytes = 0;
    cudaError_t error = cub::DeviceRadixSort::SortPairs(nullptr, sort_bytes, targets, elements,
                                                        int(s.count), 0, bits);
    char *for_sort = workspace.take<char>(sort_bytes);
    if (workspace.exists() && !error) {
        launch(call, s.count, list_targets, s, targets.Current(), elements.Current());
        error = cub::DeviceRadixSort::SortPairs(for_sort, sort_bytes, targets, elements,
                                                int(s.count), 0, bits, stream_of(call));
        launch(call, s.targets + 1, find_offsets, targets.Current(), s.count, offsets, s.targets);
    }
    reduce(workspace, {s.targets, s.count, s.values, s.out, offsets, 0, 1, elements.Current(),
                       s.initial, s.include_self});
    if (workspace.exists())
        find_args(call, s);
    return text_of(error);
}

} // namespace

const char *scatter_sorted(const dc_call *call, size_t *bytes) {
    return run(call, bytes, reduce_as_trees);
}

const char *scatter_exact(const dc_call *call, size_t *bytes) {
    return run(call, bytes, sum_exactly);
}
