"""Steps on a grid in NumPy, in any type: with Fractions they are exact."""

from fractions import Fraction
from itertools import product

import numpy as np
import rational

# Centre first, as in any table of finite differences.
SECOND_DERIVATIVE = {
    order: [Fraction(word) for word in words.split()]
    for order, words in {
        2: "-2 1",
        4: "-5/2 4/3 -1/12",
        8: "-205/72 8/5 -1/5 8/315 -1/560",
    }.items()
}


def exactly(array):
    return np.vectorize(lambda x: Fraction(float(x)), otypes=[object])(array)


def rounded(array, dtype):
    bits = [rational.nearest(dtype, x) for x in array.ravel()]
    return rational.to_array(dtype, bits).reshape(array.shape)


def laplacian_weights(rank, order):
    radius = order // 2
    weights = np.full([order + 1] * rank, Fraction(0))
    for axis, offset in product(range(rank), range(-radius, radius + 1)):
        place = [radius + (offset if a == axis else 0) for a in range(rank)]
        weights[tuple(place)] += SECOND_DERIVATIVE[order][abs(offset)]
    return weights


def diffusion_weights(rank, order, rate, dtype):
    weights = laplacian_weights(rank, order) * Fraction(rate)
    weights[(order // 2,) * rank] += 1
    return weights.astype(dtype)


def terms(u, weights, boundary="zero"):
    """Each nonzero weight with the field as it sees it, in C order."""
    pads = [(side // 2, side // 2) for side in weights.shape]
    padded = np.pad(u, pads, "wrap" if boundary == "periodic" else "constant")
    return [
        (weights[at], padded[tuple(slice(a, a + n) for a, n in zip(at, u.shape, strict=True))])
        for at in np.ndindex(weights.shape)
        if weights[at]
    ]


def within_rim(u, new, sides):
    inner = tuple(slice(s // 2, n - s // 2) for s, n in zip(sides, u.shape, strict=True))
    out = u.copy()
    out[inner] = new[inner]
    return out


def stencil(u, weights, boundary="fixed", steps=1):
    for _ in range(steps):
        new = sum(weight * cells for weight, cells in terms(u, weights, boundary))
        u = within_rim(u, new, weights.shape) if boundary == "fixed" else new
    return u


def wave(arrays, order, spacing, dt, steps):
    """The field after each step, from the equation as Devito would solve it."""
    u, before, v, damp = (arrays[name] for name in ("u", "u_prev", "velocity", "damp"))
    number = Fraction if u.dtype == object else u.dtype.type
    weights = (laplacian_weights(u.ndim, order) / Fraction(spacing) ** 2).astype(u.dtype)
    dt = number(dt)
    inertia = number(1) / (v * v * dt * dt)
    fields = []
    for step in range(steps):
        known = stencil(u, weights, "zero") + inertia * (2 * u - before) + damp * u / dt
        before, u = u, within_rim(u, known / (inertia + damp / dt), weights.shape)
        for point, cell in enumerate(arrays.get("source_index", [])):
            u[tuple(cell)] += arrays["source"][step, point] * dt * dt * v[tuple(cell)] ** 2
        fields.append(u)
    return fields


def random_medium(rng, shape, dtype, steps):
    arrays = {name: rng.uniform(-1, 1, shape) for name in ("u", "u_prev")}
    arrays |= {"velocity": rng.uniform(1.5, 2.5, shape), "damp": rng.uniform(0, 0.1, shape)}
    arrays["source"] = rng.uniform(-1, 1, (steps, 2))
    middle = [side // 2 for side in shape]
    return {k: a.astype(dtype) for k, a in arrays.items()} | {
        "source_index": np.array([middle] * 2)
    }
