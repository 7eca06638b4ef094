"""The `detcheck` command that pip installs. It becomes the program inside the package."""

import os
import shutil
import signal
import sys

from ._errors import Error
from ._library import library, prefix


def main() -> int:
    try:
        # A missing system library gets advice here, which the loader would not give.
        library()
    except Error as error:
        print(f"detcheck: {error}", file=sys.stderr)
        return error.exit_status
    # Python ignores these, which the program and its children would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # Rerun commands start with this word.
    name = "detcheck" if shutil.which("detcheck") == sys.argv[0] else sys.argv[0]
    os.execv(prefix() / "bin/detcheck", [name, *sys.argv[1:]])
