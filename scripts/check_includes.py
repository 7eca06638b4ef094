"""Fails if one of the given C files includes a header from a folder that it may not use."""

import re
import sys
from pathlib import Path

# Every folder may also use the public headers, as <detcheck/...>.
MAY_INCLUDE: dict[str, set[str]] = {
    "verifier": {"verifier"},
    "oracles": {"oracles", "verifier"},
    "corpus": {"corpus"},
    "reports": {"reports", "verifier"},
    "adapters": {"adapters", "corpus", "oracles", "reports", "verifier"},
    "examples": set(),
}
INSTALLED_HEADERS_ONLY = ("corpus/kernels/", "examples/")
SQL_FOLDERS = ("verifier/store/", "verifier/history/", "verifier/plots/", "verifier/sweep/")


def objection(path: str, header: str, quoted: bool) -> str | None:
    folder = header.split("/")[0]
    if (quoted or folder in MAY_INCLUDE) and folder not in MAY_INCLUDE[path.split("/")[0]]:
        return "that folder is not below this one"
    if header.startswith("detcheck/base/") and path.startswith(INSTALLED_HEADERS_ONLY):
        return "a kernel has only what a user's kernel has"
    if header in ("sqlite3.h", "verifier/store/database.h") and not path.startswith(SQL_FOLDERS):
        return "all SQL belongs to the store"
    return None


def main(paths: list[str]) -> int:
    status = 0
    for path in paths:
        for quote, header in re.findall(r'^#include (["<])(.+?)[">]', Path(path).read_text(), re.M):
            if reason := objection(path, header, quote == '"'):
                print(f"{path}: includes {header}, but {reason}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
