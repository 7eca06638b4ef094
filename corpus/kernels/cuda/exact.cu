/* Exact sums. A float is an integer multiple of 2^-1074, and integers add up to the same in any
 * order. So atomics may be used freely, and the one rounding at the end is the correct one. */
#include "corpus/kernels/cuda/groups.cuh"

namespace {

using Word = unsigned long long;

constexpr int LOWEST_EXPONENT = -1074, DIGITS = 69;
enum : unsigned {
    HAS_NAN = 1,
    HAS_PLUS_INFINITY = 2,
    HAS_MINUS_INFINITY = 4,
    NOT_ALL_MINUS_ZERO = 8
};

/* Signed digits of 32 bits, with room for 2^31 additions before any carry. Starts zeroed. */
struct Sum {
    Word digits[DIGITS];
    unsigned seen;
};

/* Returns what it saw. */
__device__ unsigned add(Sum &sum, double term) {
    Word bits = __double_as_longlong(term);
    int field = int(bits >> 52 & 0x7ff);
    if (field == 0x7ff)
        return term != term ? HAS_NAN : term > 0 ? HAS_PLUS_INFINITY : HAS_MINUS_INFINITY;
    Word significand = (bits << 12 >> 12) | Word(field > 0) << 52;
    int place = max(field, 1) - 1;
    Word upper = significand >> (32 - place % 32);
    const unsigned parts[] = {unsigned(significand << place % 32), unsigned(upper),
                              unsigned(upper >> 32)};
    for (int i = 0; i < 3; i++)
        if (parts[i])
            atomicAdd(&sum.digits[place / 32 + i], term < 0 ? -Word(parts[i]) : parts[i]);
    return bits == 1ULL << 63 ? 0 : NOT_ALL_MINUS_ZERO;
}

/* Multiplies by `sign`, and leaves 32 bits in each digit. Returns whether the result is negative.
 */
__device__ bool carry(Sum &sum, int low, int top, long long sign) {
    long long carried = 0;
#pragma unroll 1
    for (int i = low; i <= top; i++) {
        carried += sign * (long long)sum.digits[i];
        sum.digits[i] = unsigned(carried);
        carried >>= 32;
    }
    return carried < 0;
}

/* Rounds to nearest, or to odd, after which a narrower type's own rounding is correct too. */
__device__ __noinline__ double round_digits(Sum &sum, int low, int top, bool to_odd) {
    if (sum.seen & ~NOT_ALL_MINUS_ZERO)
        return (sum.seen & HAS_NAN ? NAN : 0) + (sum.seen & HAS_PLUS_INFINITY ? INFINITY : 0) -
               (sum.seen & HAS_MINUS_INFINITY ? INFINITY : 0);
    bool negative = carry(sum, low, top, 1);
    if (negative)
        carry(sum, low, top, -1);
    while (top >= low && !sum.digits[top])
        top--;
    if (top < low)
        return sum.seen ? 0.0 : -0.0;
    /* The leading 64 bits, with the last one set if any below them is. */
    auto digit = [&](int i) { return i >= low ? sum.digits[i] : 0; };
    int spare = __clz(int(sum.digits[top]));
    Word third = digit(top - 2) << spare;
    Word leading =
        (digit(top) << 32 | digit(top - 1)) << spare | third >> 32 | (unsigned(third) != 0);
#pragma unroll 1
    for (int i = low; i < top - 2; i++)
        leading |= sum.digits[i] != 0;
    if (to_odd)
        leading = (leading >> 11 | (leading % 2048 != 0)) << 11;
    double size = scalbn(__ull2double_rn(leading), LOWEST_EXPONENT + 32 * (top - 1) - spare);
    return negative ? -size : size;
}

/* The warp finds the digits in use, so that lane 0 has few to go through. */
template <class T> __device__ void write_rounded(Sum &sum, T *out) {
    int low = DIGITS, top = 0;
    __syncwarp();
    for (int first = 0; first < DIGITS; first += 32)
        if (unsigned used =
                __ballot_sync(WHOLE_WARP, first + lane() < DIGITS && sum.digits[first + lane()])) {
            low = min(low, first + __ffs(int(used)) - 1);
            top = first + 32 - __clz(int(used));
        }
    if (lane() == 0)
        *out = T(round_digits(sum, low, top, sizeof(T) < 8));
    __syncwarp();
}

template <class R> KERNEL void list_groups(R r, Groups groups, TileList list) {
    using T = typename R::Value;
    FOR_EACH_THREAD (g, groups.count) {
        Group group = groups[g];
        if (group.count + group.has_self > 1)
            list.add(g, group);
        else
            groups.finish(r, g, group,
                          group.count ? typename R::Partial(groups.term<T>(group, 0)) : r.start);
    }
}

/* No two groups of several tiles have the same one of these. */
__device__ int64_t total_of(const Groups &groups, int64_t g) {
    return (groups.offsets ? groups.offsets[g] : g * groups.length) / TILE;
}

template <class R> KERNEL void add_tiles(Groups groups, TileList list, Sum *totals) {
    using T = typename R::Value;
    __shared__ Sum sums[32];
    Sum &sum = sums[threadIdx.x / 32];
    FOR_EACH_WARP (t, *list.count) {
        Tile tile = list.tiles[t];
        Group group = groups[tile.group];
        for (int i = lane(); i < DIGITS; i += 32)
            sum.digits[i] = sum.seen = 0;
        __syncwarp();
        unsigned seen = 0;
        if (group.has_self && tile.number == 0 && lane() == 0)
            seen =
                add(sum, typename R::Partial(static_cast<const T *>(groups.initial)[tile.group]));
#pragma unroll 1
        for (int64_t i = tile.number * TILE + lane();
             i < min((tile.number + 1) * TILE, group.count); i += 32)
            seen |= add(sum, typename R::Partial(groups.term<T>(group, i)));
        if (tile.of == 1) {
            atomicOr(&sum.seen, seen);
            write_rounded(sum, static_cast<T *>(groups.out) + tile.group);
            continue;
        }
        Sum &total = totals[total_of(groups, tile.group)];
        atomicOr(&total.seen, seen);
        __syncwarp();
        for (int i = lane(); i < DIGITS; i += 32)
            if (sum.digits[i])
                atomicAdd(&total.digits[i], sum.digits[i]);
    }
}

template <class T> KERNEL void round_totals(Groups groups, TileList list, Sum *totals) {
    FOR_EACH_WARP (t, *list.count)
        if (Tile tile = list.tiles[t]; tile.number == 0 && tile.of > 1)
            write_rounded(totals[total_of(groups, tile.group)],
                          static_cast<T *>(groups.out) + tile.group);
}

} // namespace

void sum_exactly(Workspace &workspace, const Groups &groups) {
    const dc_call *call = workspace.call;
    with_type(call, [&](auto value) -> const char * {
        using T = decltype(value);
        using R = Reducer<T, true>;
        if constexpr (is_integer<T>) {
            reduce_as_trees(workspace, groups);
        } else {
            TileList list(workspace, groups, !groups.initial);
            Sum *totals = workspace.take_zeroed<Sum>(groups.terms / TILE);
            if (!workspace.exists())
                return nullptr;
            launch(call, groups.count, list_groups<R>, reducer_for<T, true>(call), groups, list);
            launch(call, 32 * list.capacity, add_tiles<R>, groups, list, totals);
            if (groups.terms > TILE)
                launch(call, 32 * list.capacity, round_totals<T>, groups, list, totals);
        }
        return nullptr;
    });
}

const char *reduce_exact(const dc_call *call, size_t *bytes) {
    Workspace workspace = {call, bytes};
    sum_exactly(workspace, groups_of(call));
    return nullptr;
}

const char *segmented_exact(const dc_call *call, size_t *bytes) {
    return reduce_exact(call, bytes);
}
