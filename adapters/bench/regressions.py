"""How often `time` calls a command slower than itself, and how often it finds a 1.2x slowdown.

python3 adapters/bench/regressions.py PATH/TO/detcheck [TRIALS]
"""

import subprocess
import sys
import time
from collections import Counter
from tempfile import TemporaryDirectory

# Each step needs the one before, so the time follows their number.
SOURCE = """
#include <stdlib.h>
int main(int argc, char **argv) {
    volatile unsigned long state = argc;
    for (long steps = atol(argv[1]); steps > 0; steps--)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15;
    return 0;
}
"""
STEPS = 5_000_000
VERDICTS = {0: "pass", 1: "regression", 3: "inconclusive"}


def main(program: str, trials: int) -> None:
    with TemporaryDirectory() as folder:
        work = f"{folder}/work"
        subprocess.run(["cc", "-O2", "-xc", "-", "-o", work], input=SOURCE, text=True, check=True)
        for ratio in (1.0, 1.2):
            words = [program, "time", "--db", ":memory:", "--against", f"{work} {STEPS}", "--"]
            words += [work, str(round(ratio * STEPS))]
            started = time.monotonic()
            verdicts = Counter(
                VERDICTS[subprocess.run(words, stdout=subprocess.DEVNULL).returncode]
                for _ in range(trials)
            )
            seconds = (time.monotonic() - started) / trials
            print(f"{ratio} times the work: {dict(verdicts)}, {seconds:.2f} s each")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100)
