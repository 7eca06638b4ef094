"""Shell scripts for `exec`, whose repetitions give what a test says."""

import json

import numpy as np

# Each repetition finds its number, from 0, in $n.
COUNT = "n=$(cat count 2>/dev/null || echo 0); echo $((n + 1)) > count; "


def shell(script, *options, reps=4):
    return ("exec", "--reps", reps, *options, "--", "sh", "-c", COUNT + script)


def case_of(dc, script, *options, reps=4, status=0):
    (dc.folder / "count").unlink(missing_ok=True)
    done = dc(*shell(script, "--json", *options, reps=reps), status=status)
    (case,) = json.loads(done.stdout)["cases"]
    return case


def replay(dc, *contents, options=(), name="out", status=1):
    """Has repetition i write contents[i] to a watched file, or with name=None print it."""
    for number, content in enumerate(contents):
        path = dc.folder / f"content{number}"
        if callable(content):
            with path.open("wb") as file:
                content(file)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    script = f"cat content$n > {name}" if name else "cat content$n"
    options = (*options, "--watch", name) if name else options
    return case_of(dc, script, *options, reps=len(contents), status=status)


def steps(value, ulps):
    """The float that lies so many ulps above a positive one."""
    integer = np.dtype(f"u{value.itemsize}")
    return (value.view(integer) + integer.type(ulps)).view(value.dtype)
