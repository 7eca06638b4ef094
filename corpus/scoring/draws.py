"""Random inputs, beyond the standard ones in size, shape and settings."""

from random import Random

ANY_TYPE = ["uniform", "sparse", "positive", "ones", "integers", "near-ties", "large"]
FOR_PRODUCTS = ["negative", "wide", "overflow", "nan", "inf", "zeros", "repeated"]
FLOAT_ONLY = [*FOR_PRODUCTS, "cancelling", "huge-pair", "subnormal", "halfway"]
LAYOUTS = ["spread", "all-equal", "sorted", "power-law", "empty-segments", "long-run"]
LAYOUTS += ["leading-run", "tile-edges"]
SCATTER_LAYOUTS = [*LAYOUTS, "concentrated", "reversed"]
FIELDS = ["rough", "smooth", "impulses", "nan-field", "inf-field", "subnormal-field"]
MATRICES = ["matrix", "empty-first", "empty-last", "empty-runs", "ragged"]


def size(rng: Random, largest: int) -> int:
    """From 1, even in the logarithm."""
    return int(largest ** rng.random() + 0.5)


def sometimes(rng: Random, **settings: object) -> dict[str, object]:
    return {key: value for key, value in settings.items() if rng.random() < 0.3}


def values(dtype: str, reduce: str, rng: Random) -> str:
    if "f" not in dtype:
        return rng.choice(ANY_TYPE)
    return rng.choice(ANY_TYPE[:4] + FOR_PRODUCTS if reduce == "prod" else ANY_TYPE + FLOAT_ONLY)


def grouped(op: str, rng: Random, largest: int) -> dict[str, object]:
    settings: dict[str, object] = {}
    if op in ("reduce", "scatter"):
        batch, inner = size(rng, 9), size(rng, 9)
        settings |= sometimes(rng, batch=batch, inner=inner)
        largest //= batch * inner if settings else 1
    settings["n"] = n = size(rng, largest)
    if op not in ("reduce", "scan") or (op == "scan" and rng.random() < 0.5):
        settings["layout"] = rng.choice(SCATTER_LAYOUTS if op == "scatter" else LAYOUTS)
        settings |= sometimes(rng, groups=size(rng, 2 * n))
    if op == "scan":
        settings |= sometimes(rng, exclusive="true")
    if op in ("segmented_reduce", "scatter"):
        settings |= sometimes(rng, empty="zero")
    if op == "scatter" and rng.random() < 0.3:
        settings |= {"initial": "true"} | sometimes(rng, include_self="false")
    return settings


def collective(rng: Random, largest: int) -> dict[str, object]:
    pes = size(rng, 20)
    settings: dict[str, object] = {"n": size(rng, max(2, largest // pes)), "pes": pes}
    settings |= sometimes(rng, in_place="true", calls=size(rng, 4), start=rng.randrange(pes))
    return settings | sometimes(rng, stride=2)


def field(op: str, rng: Random, largest: int) -> dict[str, object]:
    rank = rng.randint(1, 3)
    order = rng.choice([2, 4, 6, 8])
    boundary = rng.choice(["fixed", "zero", "periodic"]) if op == "stencil" else "fixed"
    rim = order if boundary == "fixed" else 0
    shape = "x".join(str(rim + rng.randint(1, round(largest ** (1 / rank)))) for _ in range(rank))
    settings: dict[str, object] = {"shape": shape, "order": order, "steps": size(rng, 6)}
    if op == "wave":
        settings |= sometimes(rng, sources=size(rng, 3000))
    if op == "stencil":
        settings["boundary"] = boundary
        settings["weights"] = rng.choice(["star", "skew", "box" if rank < 3 else "star"])
    return settings


def matrix(rng: Random, largest: int) -> dict[str, object]:
    rows = size(rng, largest)
    settings: dict[str, object] = {"rows": rows, "columns": size(rng, max(2, largest // rows))}
    settings |= {"density": round(rng.random(), 2)} | sometimes(rng, missing=rng.randint(0, 3))
    return settings


def draw_input(op: str, dtype: str, reduce: str, rng: Random, largest: int) -> str:
    """An input of about `largest` elements at most, as --input takes it."""
    if op == "allreduce":
        name, settings = values(dtype, reduce, rng), collective(rng, largest)
    elif op in ("stencil", "wave"):
        name, settings = rng.choice(FIELDS), field(op, rng, largest)
    elif op == "csr_build":
        name, settings = rng.choice(MATRICES), matrix(rng, largest)
    else:
        name, settings = values(dtype, reduce, rng), grouped(op, rng, largest)
    return name + ":" + ",".join(f"{key}={value}" for key, value in settings.items())


def draw_workers(op: str, rng: Random) -> dict[str, object]:
    """As a key of a suite. A collective's input has decided them."""
    return {} if op == "allreduce" else {"workers": 1 + size(rng, 31)}
