/* Sums of f32 in the order, and with the accumulators, that the option `order` names. */
#include <detcheck/plugin.h>

#include <math.h>
#include <stdlib.h>

static float forwards(const float *x, int64_t n, int64_t stride) {
    float sum = 0;
    for (int64_t i = 0; i < n; i += stride)
        sum += x[i];
    return sum;
}

static float plain(const float *x, int64_t n) {
    return forwards(x, n, 1);
}

static float backwards(const float *x, int64_t n) {
    float sum = 0;
    while (n--)
        sum += x[n];
    return sum;
}

static float halves(const float *x, int64_t n) {
    return n < 2 ? plain(x, n) : halves(x, n / 2) + halves(x + n / 2, n - n / 2);
}

static float lanes(const float *x, int64_t n) {
    float sums[4], sum;
    int64_t whole = n - n % 4;
    for (int lane = 0; lane < 4; lane++)
        sums[lane] = forwards(x + lane, whole - lane, 4);
    sum = halves(sums, 4);
    for (int64_t i = whole; i < n; i++)
        sum += x[i];
    return sum;
}

/* Blocks of 128 terms in 4 lanes. */
static float tiled(const float *x, int64_t n) {
    return n <= 128 ? lanes(x, n) : lanes(x, 128) + tiled(x + 128, n - 128);
}

static float wide(const float *x, int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += x[i];
    return (float)sum;
}

/* Each sum is rounded to bf16. */
static float narrow(const float *x, int64_t n) {
    union {
        float value;
        uint32_t bits;
    } sum = {0};
    for (int64_t i = 0; i < n; i++) {
        sum.value += x[i];
        sum.bits = (sum.bits + 0x7fff + (sum.bits >> 16 & 1)) & 0xffff0000;
    }
    return sum.value;
}

static float mixed(const float *x, int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < n; i += 20)
        sum += plain(x + i, n - i < 20 ? n - i : 20);
    return (float)sum;
}

/* Left to right, but for one pair that is added first. */
static float kink(const float *x, int64_t n) {
    float sum = 0;
    for (int64_t i = 0; i < n; i++)
        if (i == 77 && i + 1 < n)
            sum += x[i] + x[i + 1], i++;
        else
            sum += x[i];
    return sum;
}

static float hopping(const float *x, int64_t n) {
    float sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += x[n % 37 ? i * 37 % n : i];
    return sum;
}

/* As a matrix unit: the sum and four terms are cut to 25 bits of the largest, and added at once. */
static float fused(const float *x, int64_t n) {
    float sum = 0;
    for (int64_t from = 0; from < n; from += 4) {
        int64_t end = from + 4 < n ? from + 4 : n;
        double largest = fabsf(sum);
        for (int64_t i = from; i < end; i++)
            largest = fmax(largest, fabsf(x[i]));
        double place = largest > 0 && isfinite(largest) ? ldexp(1, ilogb(largest) - 24) : 1;
        double total = trunc(sum / place);
        for (int64_t i = from; i < end; i++)
            total += trunc(x[i] / place);
        sum = (float)(total * place);
    }
    return sum;
}

static float kahan(const float *x, int64_t n) {
    float sum = 0, lost = 0;
    for (int64_t i = 0; i < n; i++) {
        float term = x[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

static int by_magnitude(const void *a, const void *b) {
    float x = fabsf(*(const float *)a), y = fabsf(*(const float *)b);
    return (x > y) - (x < y);
}

static float sorted(const float *x, int64_t n) {
    float *copy = malloc(sizeof *x * (size_t)(n + 1));
    memcpy(copy, x, sizeof *x * (size_t)n);
    qsort(copy, (size_t)n, sizeof *x, by_magnitude);
    float sum = plain(copy, n);
    free(copy);
    return sum;
}

static float lossy(const float *x, int64_t n) {
    return plain(x, n > 50 ? n - 1 : n);
}

/* No call has the order of the one before, as if timing decided. */
static float restless(const float *x, int64_t n) {
    static int calls;
    return ++calls % 2 ? plain(x, n) : backwards(x, n);
}

/* Pairwise blocks of 8 from left to right, but for block `spot`: it and the next are added first
 * if `spot` is odd, and otherwise it is itself added from left to right. */
static float spotted(const float *x, int64_t n, int64_t spot) {
    float sum = 0;
    for (int64_t i = 0, length; i < n; i += length) {
        length = i / 8 == spot && spot % 2 ? 16 : 8;
        length = n - i < length ? n - i : length;
        sum += i / 8 == spot && spot % 2 == 0 ? plain(x + i, length) : halves(x + i, length);
    }
    return sum;
}

#define ORDER(function)                                                                            \
    { #function, function }

static const char *run(dc_call *call) {
    static const struct {
        const char *name;
        float (*sum)(const float *, int64_t);
    } orders[] = {ORDER(plain),  ORDER(backwards), ORDER(halves), ORDER(lanes),    ORDER(wide),
                  ORDER(narrow), ORDER(mixed),     ORDER(kink),   ORDER(hopping),  ORDER(fused),
                  ORDER(kahan),  ORDER(sorted),    ORDER(lossy),  ORDER(restless), ORDER(tiled)};
    const dc_array *values = dc_input(call, "values");
    int64_t spot = dc_setting_int(call->options, "spot", -1);
    if (spot >= 0)
        *(float *)dc_output(call, "out")->data = spotted(values->data, values->count, spot);
    for (size_t i = 0; spot < 0 && i < sizeof orders / sizeof *orders; i++)
        if (strcmp(orders[i].name, dc_setting(call->options, "order")) == 0)
            *(float *)dc_output(call, "out")->data = orders[i].sum(values->data, values->count);
    return NULL;
}

static const dc_kernel orders = {
    .name = "test/reduce/orders",
    .op = "reduce",
    .dtypes = DC_BIT(DC_F32),
    .reductions = DC_BIT(DC_SUM),
    .options = "order,spot",
    .run = run,
};

DC_PLUGIN(&orders)
