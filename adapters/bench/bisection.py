"""How often `bisect` names exactly the two 1.5x slowdowns among 40 commits, by the clock.

python3 adapters/bench/bisection.py PATH/TO/detcheck [TRIALS]
"""

import json
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

# Each step needs the one before, so the time follows their number.
SOURCE = """
int main(void) {
    volatile unsigned long state = %d;
    for (long steps = %d; steps > 0; steps--)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15;
    return 0;
}
"""
STEPS = 5_000_000
COMMITS = 40


def git(folder: str, *words: str) -> str:
    command = ["git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.org", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def generate(folder: str, slow: list[int], broken: int) -> list[str]:
    git(folder, "init", "-q")
    for number in range(COMMITS):
        steps = round(STEPS * 1.5 ** sum(number >= first for first in slow))
        source = "not C" if number == broken else SOURCE % (number, steps)
        Path(folder, "work.c").write_text(source)
        git(folder, "add", "work.c")
        git(folder, "commit", "-q", "-m", f"Change {number}")
    return git(folder, "rev-list", "--reverse", "HEAD").split()


def trial(program: str, seed: int) -> bool:
    draw = random.Random(seed)
    slow = sorted(draw.sample(range(1, COMMITS), 2))
    # A slowdown that does not build could only be seen in the commit after it.
    broken = draw.choice([number for number in range(1, COMMITS - 1) if number not in slow])
    with TemporaryDirectory() as folder:
        hashes = generate(folder, slow, broken)
        words = [program, "bisect", "--json", "--good", hashes[0], "--bad", hashes[-1]]
        words += ["--build", "cc -O2 work.c -o work", "--", "./work"]
        started = time.monotonic()
        found = json.loads(subprocess.run(words, cwd=folder, capture_output=True).stdout)
    ratios = {hashes.index(step["commit"]): round(step["ratio"], 2) for step in found["steps"]}
    print(
        f"slow {slow}, broken {broken}: found {ratios}, {len(found['open'])} open, "
        f"{found['measured']} measured, {time.monotonic() - started:.0f} s",
        flush=True,
    )
    return list(ratios) == slow


def main(program: str, trials: int) -> None:
    exact = sum(trial(program, seed) for seed in range(trials))
    print(f"exactly the two commits in {exact} of {trials}")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if len(sys.argv) > 2 else 10)
