"""Groups of terms that are hard to round, for every type and reduction."""

import rational
from rational import FLOATS, NUMPY

ARITHMETIC = ["sum", "prod", "min", "max", "mean"]
MATRIX = [(t, r) for t in NUMPY for r in ARITHMETIC + ([] if t in FLOATS else ["and", "or", "xor"])]


def hard_group(rng, dtype):
    """Terms of nearby sizes with few bits set, so that ties and cancellation are common."""
    bits = rational.width(dtype)
    length = rng.choice([0, 1, 2, 2, 3, 3, 5, 12])
    if dtype not in FLOATS:
        ends = [0, 1, 2 ** (bits - 1), 2 ** (bits - 1) - 1, 2**bits - 1]
        return [rng.choice([*ends, rng.getrandbits(bits)]) for _ in range(length)]
    exponent, fraction = FLOATS[dtype]
    top, inf = 2**exponent - 2, rational.infinity(dtype)
    centre = rng.choice([0, 2, top, top // 2, top // 2, top // 4, rng.randint(0, top)])
    terms = []
    for _ in range(length):
        field = min(max(centre - rng.choice([0, 0, 1, -1, fraction + 1, 2 * fraction]), 0), top)
        rest = rng.choice([0, 1, 2**fraction - 1, rng.getrandbits(fraction)])
        term = rng.choices([field << fraction | rest, 0, inf, inf + 1], [50, 4, 1, 1])[0]
        terms.append(term | rng.getrandbits(1) << (bits - 1))
    return terms
