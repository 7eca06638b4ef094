"""Writing array files, and finding out how detcheck read them."""

import io

import numpy as np

ARRAY = np.arange(24).reshape(2, 3, 4) - 5


def save(dc, content, name="in.txt"):
    (dc.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def saved(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, **options)
    return stream.getvalue()


def read_back(dc, source, shape, *words):
    """A scatter that sends each row to itself gives the array as detcheck read it."""
    index = dc.arrays(index=np.arange(shape[0]))
    return dc.exact(
        "scatter", "--array", f"values={source}", *index, "--param", f"size={shape[0]}", *words
    )["out"]


def refusal(dc, content, name="in.npy"):
    (dc.folder / name).write_bytes(content)
    message = dc.refuses("exact", "reduce", "--array", f"values={name}", "--out", "out.npy")
    assert name in message
    assert not (dc.folder / "out.npy").exists()
    return message
