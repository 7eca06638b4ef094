/*     conformance [FILE]
 *
 * Exits 0 if every result is one that the manual allows. FILE gets a hash of each instruction's
 * results, for comparing two devices where the manual leaves a choice. */
#include "adapters/sim/conformance/conformance.h"
#include "adapters/sim/tests/programs/harness.cuh"

constexpr size_t SAMPLES = 4096;

/* Every pair of edge values, then drawn values; the last warps are uniform. */
static std::vector<Operands> operands_of(const Case &c) {
    std::vector<Operands> all(SAMPLES);
    size_t period = 1, pairs = 1;
    for (int k = 0; k < 4; k++) {
        const Type &type = *type_named(c.types[k + 1]);
        std::vector<u64> edges = edges_of(type);
        pairs *= k == 0 ? edges.size() * edges_of(*type_named(c.types[2])).size() : 1;
        for (size_t i = 0; i < SAMPLES; i++)
            all[i].x[k] =
                i >= SAMPLES - 256 && i % 32 ? all[i - 1].x[k]
                : i >= pairs
                    ? draw_value(type)
                    : edges[(k < 2 ? i / period : i * 2654435761U >> 8 * k) % edges.size()];
        period *= edges.size();
    }
    return all;
}

static bool is_allowed(const Type &type, const Allowed &allowed, u64 got) {
    u64 expected = low_bits(allowed.bits, type.bits);
    if (allowed.anything || (!allowed.any_nan && got == expected))
        return true;
    if (type.kind != 'f' || allowed.any_nan || std::isnan(value_of(type, got)))
        return allowed.any_nan && std::isnan(value_of(type, got));
    return std::max(got, expected) - std::min(got, expected) <= allowed.ulps ||
           (allowed.error > 0 &&
            std::fabs(value_of(type, got) - value_of(type, expected)) <= allowed.error);
}

/* Returns whether all its results were allowed. */
static bool check(const Case &c, FILE *hashes) {
    const Spelling s(c.spelling);
    const Type &type = *type_named(c.types[0]);
    bool of_warp =
        s.opcode == "shfl" || s.opcode == "vote" || s.opcode == "match" || s.opcode == "redux";
    bool has_float =
        std::any_of(s.types.begin(), s.types.end(), [](const Type *t) { return t->kind == 'f'; });
    std::vector<Operands> in = operands_of(c);
    Buffer<Operands> operands(in);
    Buffer<u64> results(SAMPLES);
    c.kernel<<<SAMPLES / 256, 256>>>(operands.data, results.data);
    std::vector<u64> out = results.get();
    size_t wrong = 0;
    u64 hash = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        for (int element = 0; element < type.elements; element++) {
            u64 got = low_bits(out[i] >> element * type.bits, type.bits);
            Allowed allowed = of_warp
                                  ? expect_of_warp(s, &in[i - i % 32], int(i % 32))
                                  : (has_float ? expect_float : expect_integer)(s, in[i], element);
            hash = (hash ^ hash >> 31 ^ got) * 0x9e3779b97f4a7c15;
            if (!is_allowed(type, allowed, got) && wrong++ < 3)
                std::printf(
                    "wrong: %s of %llx, %llx, %llx, %llx gives %llx in element %d, not %s%llx\n",
                    c.spelling, in[i].x[0], in[i].x[1], in[i].x[2], in[i].x[3], got, element,
                    allowed.any_nan ? "a NaN: " : "", low_bits(allowed.bits, type.bits));
        }
    if (hashes && !s.has("approx") && !s.has("full"))
        std::fprintf(hashes, "%s %016llx\n", c.spelling, hash);
    return !wrong;
}

int main(int argc, char **argv) {
    cudaDeviceProp device;
    if (cudaError_t error = cudaGetDeviceProperties(&device, 0)) {
        std::printf("no device: %s\n", cudaGetErrorString(error));
        return 3;
    }
    FILE *hashes = argc > 1 ? std::fopen(argv[1], "w") : nullptr;
    EXPECT(argc < 2 || hashes);
    std::vector<Case> cases = all_cases();
    int wrong = 0, kernels = 0;
    for (const Case &c : cases)
        wrong += !check(c, hashes);
    wrong += check_kernels(&kernels);
    EXPECT(!hashes || std::fclose(hashes) == 0);
    std::printf("%s: %zu instructions on %zu sets of operands each, and %d kernels: %d wrong\n",
                device.name, cases.size(), SAMPLES, kernels, wrong);
    return wrong > 0;
}
