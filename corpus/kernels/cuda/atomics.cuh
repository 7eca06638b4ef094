/* Combining a value into global memory. No update is lost, but timing decides their order. */
#pragma once

#include "corpus/kernels/cuda/launch.cuh"

/* A 16-bit cell is updated through the word that encloses it, whose other half is put back as it
 * was found. Bits are compared, not values, or a NaN would loop for ever. */
template <class R, class T> __device__ void combine_by_cas(R r, T *cell, typename R::Partial term) {
    using Word = cuda::std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
    using Bits = cuda::std::conditional_t<sizeof(T) == 2, unsigned short, Word>;
    int offset = int(reinterpret_cast<uintptr_t>(cell) % sizeof(Word));
    Word *word = reinterpret_cast<Word *>(reinterpret_cast<char *>(cell) - offset);
    Word seen = *static_cast<volatile Word *>(word), expected;
    do {
        expected = seen;
        Bits before = Bits(expected >> 8 * offset), after;
        T value;
        memcpy(&value, &before, sizeof value);
        value = T(r(typename R::Partial(value), term));
        memcpy(&after, &value, sizeof after);
        seen = atomicCAS(word, expected, expected ^ Word(Bits(before ^ after)) << 8 * offset);
    } while (seen != expected);
}

/* The hardware adds every type, but has min, max and the bitwise ones for integers alone. */
template <class R, class T>
__device__ void combine_atomically(R r, T *cell, typename R::Partial term) {
    if constexpr (is_integer<T>) {
        using Unsigned = cuda::std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
        using Native = cuda::std::conditional_t<cuda::std::is_signed_v<T>,
                                                cuda::std::make_signed_t<Unsigned>, Unsigned>;
        auto *bits = reinterpret_cast<Unsigned *>(cell);
        auto *number = reinterpret_cast<Native *>(cell);
        switch (R::is_sum ? DC_SUM : r.reduce) {
        case DC_SUM:
            atomicAdd(bits, Unsigned(term));
            break;
        case DC_MIN:
            atomicMin(number, Native(term));
            break;
        case DC_MAX:
            atomicMax(number, Native(term));
            break;
        case DC_AND:
            atomicAnd(bits, Unsigned(term));
            break;
        case DC_OR:
            atomicOr(bits, Unsigned(term));
            break;
        case DC_XOR:
            atomicXor(bits, Unsigned(term));
            break;
        default:
            combine_by_cas(r, cell, term);
        }
    } else if constexpr (R::is_sum) {
        atomicAdd(cell, T(term));
    } else {
        combine_by_cas(r, cell, term);
    }
}
