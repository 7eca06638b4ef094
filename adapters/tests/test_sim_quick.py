"""The simulator's quick ways, against its plain steps and against the rules of memory."""

import hashlib
import random
import subprocess

import drawn_ptx
import pytest
from conftest import EXHAUSTIVE
from nvcc import CACHE, environment, needs_simulator, program

pytestmark = needs_simulator

KERNELS = 12
STRIPE = 1
SHAPES = [(32, 1), (64, 1), (64, 1), (16, 4), (41, 1), (1, 1)]


@pytest.fixture(scope="module")
def forms():
    text = drawn_ptx.source(KERNELS)
    drawn = CACHE / f"drawn-{hashlib.sha256(text.encode()).hexdigest()[:16]}.inc"
    CACHE.mkdir(parents=True, exist_ok=True)
    if not drawn.exists():
        drawn.write_text(text)
    return program("forms", "-O1", "-arch=compute_75", f'-DDRAWN="{drawn}"')


def outcome(dc, *words, loops=""):
    done = subprocess.run(
        [dc.program, "sim", *map(str, words)],
        capture_output=True,
        text=True,
        env={**environment(), "DETCHECK_SIM_LOOPS": loops},
    )
    return done.returncode, done.stdout, done.stderr


def drawn_run(seed):
    draw = random.Random(seed)
    words = [draw.choice(drawn_ptx.EDGES[: draw.choice([5, None])]) % 2**64 for _ in range(16)]
    written = draw.choice([4096, 4096, 0, 4 * draw.randrange(256, 768)])
    return "drawn", seed % KERNELS, *draw.choice(SHAPES), written, *words


def test_drawn_kernels_give_the_bits_findings_and_counts_of_the_plain_steps(dc, forms):
    seen = []
    for seed in range(KERNELS * (100 if EXHAUSTIVE else 4)):
        words = ("--seed", seed, "--", forms, *drawn_run(seed))
        plain = outcome(dc, *words, loops="none")
        assert outcome(dc, *words) == plain, seed
        assert seed % 4 or outcome(dc, *words, loops="plain") == plain, seed
        seen.append(plain)
    assert {status for status, _, _ in seen} == {0, 1}
    assert len({bits for _, bits, _ in seen}) == len(seen)


@pytest.mark.slow
def test_an_access_is_faulted_exactly_if_one_of_its_lanes_breaks_a_rule(dc, forms):
    seen = set()
    for seed in range(3000 if EXHAUSTIVE else 200):
        draw = random.Random(seed)
        size, shared, stores = draw.choice([4, 8]), draw.randrange(2), draw.randrange(3) // 2
        flaw = draw.choice([None, "step", "first", "first", "hole", "hole"])
        step = size * draw.choice([0, 1, 1, 3, -1]) + (size // 2 if flaw == "step" else 0)
        lanes = draw.choice([2**32 - 1] * 6 + [2**31 - 1, 2**32 - 2, 1 << 31, 0x0FF0])
        swap = draw.choice([0, 0, 5])
        rises = [(lane ^ swap) * step for lane in range(32) if lanes >> lane & 1]
        # The lowest or the highest lies at an end, or just beside it.
        first = draw.choice([-min(rises), 1024 - size - max(rises)])
        first += draw.choice([size, -size, size // 2]) if flaw == "first" else 0
        offsets = [first + rise for rise in rises]
        places = [min(offsets), max(offsets), min(offsets) + size]
        hole = draw.choice(places) if flaw == "hole" else 4096
        kind = draw.randrange(3)
        width = 32 * size if kind == STRIPE else size

        kinds = {"out-of-bounds" for at in offsets if not 0 <= at <= 1024 - size}
        kinds |= {"misaligned" for at in offsets if at % size}
        if not kinds and not stores and hole // width in {at // width for at in offsets}:
            kinds = {"never-written"}
        status, total, report = outcome(
            dc, forms, size, shared, stores, first, step, swap, hole, kind, lanes
        )
        if kinds:
            assert status == 1, seed
            assert any(f"detcheck sim: {name}: " in report for name in kinds), (seed, report)
        else:
            assert status == 0, (seed, report)
            assert int(total) == sum(1 if stores else at // size for at in offsets), seed
        seen |= kinds or {None}
    assert len(seen) == 4
