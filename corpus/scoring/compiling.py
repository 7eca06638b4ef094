"""Builds a plugin with one source replaced. The rest of its CUDA objects are the build's own."""

import re
import shutil
import subprocess
from pathlib import Path

from targets import PLUGINS, Target

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "corpus/kernels"
INCLUDES = [f"-I{ROOT}", f"-I{ROOT}/verifier/include", "-D_GNU_SOURCE"]
PLAIN = ["-w", "-include", str(ROOT / "corpus/scoring/plain.h")]
CC = ["cc", "-O2", "-fPIC", "-ffp-contract=off", "-fopenmp-simd", "-fvisibility=hidden"]
NVCC = ["nvcc", "-std=c++17", "-O0", "-Xcompiler=-fPIC,-fvisibility=hidden"]
NVCC += ["-gencode=arch=compute_75,code=compute_75"]
DTYPES = ["f16", "bf16", "f32", "f64", "i32", "i64", "u32", "u64"]


def cuda_flags() -> list[str]:
    home = Path(shutil.which("nvcc") or "").resolve().parents[1]
    return [f"-isystem{home}/include", f"-L{home}/lib64", f"-Wl,-rpath,{home}/lib64", "-lcudart"]


def compile_unit(target: Target, text: str, folder: Path) -> Path | None:
    """The object with `text` in place of the target's source, or None if it does not compile."""
    unit = target.unit or target.source
    overlay = folder / "corpus/kernels"
    (overlay / unit).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(KERNELS / unit, overlay / unit)
    (overlay / target.source).write_text(text)
    compiler = CC
    if unit.endswith(".cu"):
        used = {t for types, _ in target.brief + target.standard for t in types.split(",")}
        compiler = [*NVCC, f"-DONLY_DTYPES={sum(2 << DTYPES.index(t) for t in used)}"]
        compiler += ["-fmad=false"] * (target.plugin == "cuda-grid")
    words = [*compiler, "-I.", *INCLUDES, *PLAIN, "-c", f"corpus/kernels/{unit}", "-o", "unit.o"]
    failed = subprocess.run(words, cwd=folder, capture_output=True).returncode
    return None if failed else folder / "unit.o"


def other_objects(target: Target, build: Path, cache: Path) -> list[Path]:
    objects = []
    for path in sorted(path for glob in PLUGINS[target.plugin] for path in KERNELS.glob(glob)):
        source = str(path.relative_to(KERNELS))
        if source == (target.unit or target.source):
            continue
        name = re.sub(r"\W", "_", f"kernels/{source}") + ".o"
        objects.append(build / "corpus" / name if path.suffix == ".cu" else cache / name)
        if path.suffix == ".c" and not objects[-1].exists():
            subprocess.run([*CC, *INCLUDES, "-c", path, "-o", objects[-1]], check=True)
    return objects


def link(target: Target, unit: Path, others: list[Path]) -> Path:
    """The unit comes first, so that its copy of an inline function is the one that stays."""
    plugin = unit.with_name("mutant.so")
    libraries = [*cuda_flags(), "-l:libstdc++.so.6"] if target.device == "GPU" else []
    subprocess.run(["cc", "-shared", unit, *others, *libraries, "-lm", "-o", plugin], check=True)
    return plugin


def compile_plugin(sources: list[str], plugin: Path, on_gpu: bool = False) -> Path:
    flags = ["-DON_GPU", *cuda_flags()] if on_gpu else []
    words = [*CC, "-shared", *INCLUDES, *sources, *flags, "-lm", "-ldl", "-o", str(plugin)]
    subprocess.run(words, check=True, cwd=ROOT)
    return plugin
