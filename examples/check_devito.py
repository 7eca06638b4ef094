"""Devito's diffusion and wave operators, without and with its optimisations.

Both modes are right in every cell of every step. Yet most of their cells differ, which a comparison
of norms would not show.

    python check_devito.py
"""

import inspect

import devito
import numpy as np

import detcheck

MODES = ("noop", "advanced")
N, ORDER, RIM = 40, 4, 2
SHAPE = (N, N, N)
INTERIOR = {f"{axis}_m": RIM for axis in "xyz"} | {f"{axis}_M": N - 1 - RIM for axis in "xyz"}

devito.configuration["log-level"] = "WARNING"


def diffusion(mode):
    """Returns the function to check, and the problem in detcheck's terms."""
    nu, h = 0.5, 2 / (N - 1)
    dt = 0.25 * h**3 / nu
    grid = devito.Grid(SHAPE, extent=(2.0, 2.0, 2.0), dtype=np.float32)
    field = devito.TimeFunction(name="u", grid=grid, space_order=ORDER)
    update = devito.solve(devito.Eq(field.dt, nu * field.laplace), field.forward)
    operator = devito.Operator(devito.Eq(field.forward, update), opt=mode)

    def run(u, steps):
        field.data[:] = u
        operator.apply(time_m=0, time_M=steps - 1, dt=dt, **INTERIOR)
        return np.array(field.data[steps % 2])

    # Devito derives its own weights from the equation. These are what they should be.
    weights = np.zeros((5, 5, 5))
    weights[2, 2, 2] = 1
    for line in (weights[:, 2, 2], weights[2, :, 2], weights[2, 2, :]):
        line += nu * dt / h**2 * np.array([-1 / 12, 4 / 3, -5 / 2, 4 / 3, -1 / 12])
    u = np.zeros(SHAPE, np.float32)
    u[26:34, 16:24, 16:24] = 1
    return run, dict(op="stencil", u=u, weights=weights.astype(np.float32), steps=100)


def wave(mode):
    h, dt, steps, layer = 10.0, 1.8125, 100, 10  # in metres and milliseconds
    grid = devito.Grid(SHAPE, extent=(h * (N - 1),) * 3, dtype=np.float32)
    field = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=ORDER)
    v, damping, place = (devito.Function(name=name, grid=grid) for name in ("v", "damp", "place"))
    wavelet = devito.Function(name="wavelet", dimensions=(grid.time_dim,), shape=(steps,))
    rate = (field.forward - field) / grid.stepping_dim.spacing
    update = devito.solve(field.dt2 / v**2 - field.laplace + damping * rate, field.forward)
    forcing = place * wavelet * (v * grid.stepping_dim.spacing) ** 2
    operator = devito.Operator(devito.Eq(field.forward, update + forcing), opt=mode)

    def run(u, u_prev, velocity, damp, source, source_index, steps):
        inside = (slice(RIM, -RIM),) * 3
        field.data[:] = u
        field.data[2][inside] = u_prev[inside]
        v.data[:], damping.data[:], wavelet.data[:steps] = velocity, damp, source[:, 0]
        place.data[:] = (np.arange(u.size) == source_index[0]).reshape(SHAPE)
        operator.apply(time_m=0, time_M=steps - 1, dt=dt, **INTERIOR)
        return np.array(field.data[steps % 3]), np.array(field.data[(steps - 1) % 3])

    velocity = np.full(SHAPE, 1.5, np.float32)
    velocity[:, :, N // 2 :] = 2.5
    depth = np.maximum(layer - np.minimum(np.arange(N), np.arange(N)[::-1]), 0) / layer
    profile = 1.5 * np.log(1000) / layer * (depth - np.sin(2 * np.pi * depth) / (2 * np.pi)) / h
    phase = (np.pi * 0.010 * (np.arange(steps) * dt - 100)) ** 2  # a Ricker wavelet of 10 Hz
    return run, dict(
        op="wave",
        u=np.zeros(SHAPE, np.float32),
        u_prev=np.zeros(SHAPE, np.float32),
        velocity=velocity,
        damp=sum(np.ix_(profile, profile, profile)).astype(np.float32),
        source=((1 - 2 * phase) * np.exp(-phase)).astype(np.float32).reshape(steps, 1),
        source_index=np.array([np.ravel_multi_index((N // 2,) * 3, SHAPE)]),
        order=ORDER,
        spacing=h,
        dt=dt,
        steps=steps,
    )


def study(problem):
    """Returns each mode's result and its last field."""
    results, fields = {}, {}
    for mode in MODES:
        run, given = problem(mode)
        # This comes first. Loading the compiled operator can turn flush-to-zero on, and then its
        # first call differs from one that starts in the default mode.
        returned = run(**{name: given[name] for name in inspect.signature(run).parameters})
        fields[mode] = returned[0] if isinstance(returned, tuple) else returned
        results[mode] = detcheck.check(
            run,
            **given,
            name=f"devito/{problem.__name__}/{mode}",
            version=f"Devito {devito.__version__}",
            allow="subnormals",  # Devito turns flush-to-zero on
            reps=3,
        )
    return results, fields


if __name__ == "__main__":
    for problem in (diffusion, wave):
        results, fields = study(problem)
        for mode in MODES:
            print(f"\n== {problem.__name__}, opt={mode!r}\n\n{results[mode]}")
        print(f"\n== {problem.__name__}: A is {MODES[0]}, and B is {MODES[1]}\n")
        comparison = detcheck.compare(*fields.values())
        a, b = (comparison.norms[side]["l2"] for side in "ab")
        print(comparison)
        print(f"\n{comparison.differing / comparison.elements:.1%} of the cells differ,", end=" ")
        print(f"while the L2 norms are relatively {abs(a - b) / a:.1e} apart.")
