"""`generate`, and `verify` on its folder."""

import json
import os
import re
import resource
import signal
import subprocess

import grids
import hardware
import numpy as np
import pytest
from conftest import ROOT

pytestmark = pytest.mark.sampled


def generate(dc, *words):
    dc("generate", *words, "--out", "kit")
    return dc.folder / "kit"


def judge(dc, kernel, *words, status=0):
    hardware.play(generate(dc, *words), kernel)
    return dc.json("verify", "kit", status=status)["cases"]


def causes(cases):
    return {case["cause"] for case in cases if case["verdict"] == "fail"}


@pytest.fixture
def small(dc):
    """Two cases, with right outputs."""
    inputs = ["--input", "concentrated:n=600", "--input", "nan:n=20"]
    kit = generate(dc, "scatter", *inputs, "--reps", 2)
    hardware.play(kit, hardware.scatter)
    return kit


@pytest.mark.parametrize(
    "words",
    [
        "reduce",
        "segmented_reduce --dtype f16",
        "reduce_by_key --dtype f64",
        "scan --dtype u32 --reduce xor",
        "scatter --reduce max",
        "allreduce --workers 3",
        "stencil",
        "wave --dtype f64",
        "wave --input wave:shape=21x20,steps=4",
    ],
)
@pytest.mark.slow
def test_right_outputs_pass_with_nothing_missing(dc, words):
    op, *options = words.split()
    cases = judge(dc, getattr(hardware, op), op, *options, "--reps", 2)
    assert {(case["verdict"], case["device"], case["reps"]) for case in cases} == {
        ("pass", "external", 2)
    }
    assert "there is no output" not in json.dumps(cases)
    assert op in ("stencil", "wave") or {case["checks"]["exact"] for case in cases} == {"pass"}


def test_only_a_control_shows_an_update_lost_within_the_bound(dc):
    def lossy(call):
        return hardware.reduce(call, slice(-1))

    (case,) = judge(dc, lossy, "reduce", "--input", "positive:n=50000", status=1)
    assert (case["checks"]["accuracy"], case["checks"]["exact"]) == ("pass", "fail")
    assert case["cause"] == "lost-update"
    for path in (dc.folder / "kit/outputs").iterdir():
        if "input" not in path.name:
            path.unlink()
    assert dc.case("verify", "kit")["checks"]["exact"] == "inconclusive"
    said = dc("verify", "kit", "--strict", status=3).stdout
    assert "no output of the control 01-control-1" in said


def shuffled(call):
    return hardware.scatter(call, np.random.default_rng(call.rep).permutation(len(call.values)))


def in_lanes(call):
    """Four f16 partial sums, whose bits no sum from left to right gives."""
    lanes = hardware.fold(call, call.values, np.arange(len(call.values)) % 4, 4, np.float16)
    return hardware.fold(call, lanes, [0] * 4, 1, np.float16)


def flushing(call):
    call.values = np.where(abs(call.values) < 2.0**-126, 0, call.values).astype(np.float32)
    return hardware.reduce(call)


def wrapping(call):
    call.offsets = call.offsets % 65536
    sums = [call.values[a:b].sum() for a, b in zip(call.offsets, call.offsets[1:], strict=False)]
    return np.array(sums, np.float32)


def last_nan_wins(call):
    values = call.values
    return np.fmax.reduce(values, initial=-np.inf) if values[-1] == values[-1] else values[-1]


FAULTS = [
    ("scatter", shuffled, "reordering"),
    ("reduce", flushing, "subnormal-flush"),
    # It loses the smallest normal too, so flushing is not the cause.
    (
        "reduce --dtype f64 --input subnormal",
        lambda c: hardware.reduce(c, accumulator="f4"),
        "unknown",
    ),
    ("reduce", lambda call: hardware.reduce(call, start=1), "wrong-identity"),
    (
        "scatter --reduce max --input brief",
        lambda c: hardware.scatter(c, start=0),
        "wrong-identity",
    ),
    ("reduce --reduce max --input nan:n=300", last_nan_wins, "nan-policy"),
    (
        "reduce --input positive:n=3000",
        lambda c: hardware.reduce(c, np.r_[0, :3000]),
        "double-count",
    ),
    ("reduce --dtype f16 --input positive:n=12000", in_lanes, "narrow-accumulator"),
    ("reduce --input positive:n=12000", in_lanes, "narrow-accumulator"),
    # Its errors would fit an f16 accumulator, but for the controls that are exact in that.
    (
        "reduce --dtype f16 --input positive:n=3000",
        lambda call: hardware.reduce(call, slice(-40)),
        "lost-update",
    ),
    (
        "allreduce --input uniform:n=9,pes=4,start=1",
        lambda call: hardware.allreduce(call, slice(3)),
        "structure",
    ),
]


@pytest.mark.parametrize(("words", "kernel", "cause"), FAULTS)
def test_a_fault_gets_its_cause(dc, words, kernel, cause):
    assert causes(judge(dc, kernel, *words.split(), "--reps", 3, status=1)) == {cause}


def test_the_default_inputs_reach_past_16_bits(dc):
    cases = judge(dc, wrapping, "segmented_reduce", "--reps", 1, status=1)
    assert [case["input"] for case in cases if case["verdict"] == "fail"] == [cases[-1]["input"]]


def test_a_narrow_accumulator_can_be_declared_afterwards_and_keeps_its_controls(dc):
    judge(dc, in_lanes, "reduce", "--dtype", "f16", "--input", "positive:n=2000", status=1)
    assert dc.case("verify", "kit", "--accumulate", "f16")["checks"]["exact"] == "pass"
    assert "wider accumulator" in dc("verify", "kit", "--accumulate", "bf16", status=3).stdout


def test_the_contract_travels_in_the_manifest_and_verify_can_change_it(dc):
    (case,) = judge(dc, shuffled, "scatter", "--input", "concentrated", "--allow", "repeatable")
    assert (case["checks"]["repeatable"], case["patterns"]) == ("allowed", 10)
    dc("verify", "kit", "--require", "repeatable", status=1)


def test_no_call_s_wrong_output_passes(dc, small):
    for row in hardware.rows(small):
        path = small / f"{row['output']}.{row['reps']}.npy"
        right = np.load(path)
        np.save(path, np.full_like(right, 12345))
        dc("verify", "kit", "--db", ":memory:", status=1)
        np.save(path, right)


def test_a_probe_finds_a_wrong_weight_that_an_empty_field_hides(dc):
    weights = grids.diffusion_weights(2, 2, 0.1, np.float32)
    arrays = dc.arrays(u=np.zeros((20, 21), np.float32), weights=weights)

    def skewed(call):
        call.weights = weights * np.float32([1, 1, 1.01])
        return hardware.stencil(call)

    (case,) = judge(dc, skewed, "stencil", *arrays, "--param", "steps=5", status=1)
    assert case["cause"] == "wrong-weight"


def test_a_stale_halo_is_placed_on_the_partition_s_seam(dc):
    def stale(call):
        u = call.u
        for _ in range(int(call.steps)):
            top = grids.stencil(np.vstack([u[:20], call.u[20:]]), call.weights)
            u = np.vstack([top[:20], grids.stencil(u, call.weights)[20:]])
        return u

    judge(dc, stale, "stencil", "--input", "rough:shape=40x30,order=2,steps=30", status=1)
    assert dc.case("verify", "kit", "--partition", "2x1", status=1)["cause"] == "halo"
    assert "partition" in dc.refuses("verify", "kit", "--partition", "2x2x2x2")


def test_snapshots_are_files_among_the_outputs(dc):
    kit = generate(dc, "stencil", "--input", "rough:shape=20x21,order=2,steps=6")
    hardware.play(kit, hardware.stencil)
    row = hardware.rows(kit)[0]
    field = grids.stencil(np.load(kit / row["u"]), np.load(kit / row["weights"]), steps=4)
    np.save(kit / "outputs/01-input.step4.npy", field)
    dc("verify", "kit")
    np.save(kit / "outputs/01-input.step3.npy", field)
    assert "step 3" in dc("verify", "kit", status=1).stdout
    np.save(kit / "outputs/01-input.step6.npy", field)
    assert "not on the way" in dc.refuses("verify", "kit")


def test_a_second_output_in_its_own_file_is_judged(dc):
    def stale_keys(call):
        result = hardware.reduce_by_key(call)
        return result | {"unique_keys": np.roll(result["unique_keys"], 1)}

    cases = judge(dc, stale_keys, "reduce_by_key", "--input", "power-law:n=200", status=1)
    assert causes(cases) == {"structure"}
    (dc.folder / "kit/outputs/01-input.2.unique_keys.npy").unlink()
    assert "only one has 'unique_keys'" in dc.refuses("verify", "kit")


def test_the_readme_s_loop_drives_a_c_program_that_writes_raw_bytes(dc):
    kit = generate(dc, "scatter", "--input", "uniform:n=0", "--input", "concentrated", "--reps", 2)
    source = ROOT / "examples/scatter_files.c"
    subprocess.run(["cc", "-Wall", "-Werror", source, "-o", kit / "my_kernel"], check=True)
    (loop,) = re.findall(r"```sh\n(.*?)```", (kit / "README.md").read_text(), re.S)
    (kit / "outputs").rmdir()
    subprocess.run(["sh", "-ec", loop.replace("$rep.npy", "$rep.bin")], cwd=kit, check=True)
    assert len(dc.json("verify", "kit", "--strict")["cases"]) == 2


def test_outputs_in_any_form_are_one_pattern(dc, small):
    out = np.load(small / "outputs/01-input.1.npy")
    np.savez(small / "outputs/01-input.3.npz", out=out)
    np.savetxt(small / "outputs/01-input.10.txt", out)
    (small / "outputs/.DS_Store").write_text("ignored")
    case = dc.json("verify", "kit")["cases"][0]
    assert (case["reps"], case["patterns"]) == (4, 1)
    np.savetxt(small / "outputs/01-input.10.txt", out, "%g")
    assert "too few digits" in dc.refuses("verify", "kit")


def test_raw_buffers_of_full_capacity_come_with_their_count(dc):
    kit = generate(dc, "reduce_by_key", "--input", "power-law:n=200", "--reps", 1)

    def buffers(call):
        result = hardware.reduce_by_key(call)
        full = {name: np.resize(array, int(call.out_shape)) for name, array in result.items()}
        for name, array in (full | {"count": np.int32(len(result["out"]))}).items():
            array.tofile(kit / f"{call.output}.{call.rep}.{name}.bin")
        return {}

    hardware.play(kit, buffers)
    assert "not checked" not in dc("verify", "kit", "--strict").stdout


def test_missing_outputs_show_as_skipped(dc):
    kit = generate(dc, "reduce", "--input", "uniform:n=9", "--input", "nan:n=9")
    assert {case["verdict"] for case in dc.json("verify", "kit", status=3)["cases"]} == {"skip"}
    hardware.play(kit, hardware.reduce, lambda name: name.startswith("02"))
    first, second = dc.json("verify", "kit")["cases"]
    assert (first["verdict"], second["verdict"]) == ("skip", "pass")
    assert "no output of 01-input" in dc("verify", "kit", "--strict", status=3).stdout
    (kit / "outputs/02-probe-1.1.npy").unlink()
    assert dc.json("verify", "kit")["cases"][1]["checks"]["nan"] == "inconclusive"


def test_a_moved_folder_gives_the_case_that_its_arrays_would(dc):
    rng = np.random.default_rng(1)
    arrays = dc.arrays(values=rng.random(300, np.float32), index=rng.integers(0, 4, 300, np.int32))
    kit = generate(dc, "scatter", *arrays, "--param", "size=5")
    hardware.play(kit, hardware.scatter)
    output = ["--output", "kit/outputs/01-input.1.npy"]
    direct = dc.case("verify", "scatter", *arrays, "--param", "size=5", *output)
    (dc.folder / "values.npy").unlink()
    kit.rename(dc.folder / "it's: moved")
    case = dc.case("verify", "it's: moved")
    assert (case["id"], case["input"]) == (direct["id"], direct["input"])
    again = subprocess.check_output(case["rerun"] + " --json", shell=True, cwd=dc.folder)
    assert json.loads(again)["cases"][0]["id"] == case["id"]


def test_the_seed_decides_the_folder(dc):
    def contents(name, seed):
        dc("generate", "reduce", "--input", "nan:n=300", "--seed", seed, "--out", name)
        files = [path for path in (dc.folder / name).rglob("*") if path.is_file()]
        return {path.name: path.read_bytes() for path in files}

    first = contents("a", 7)
    assert first == contents("b/c", 7)
    assert first["01-input.values.npy"] != contents("d", 8)["01-input.values.npy"]


def test_a_set_has_optional_parameters_only_where_they_are_named(dc):
    rows = hardware.rows(generate(dc, "scatter", "--input", "brief", "--param", "empty=zero"))
    assert {(row["initial"], row["dim"], row["empty"]) for row in rows} == {("-", "0", "zero")}


def test_a_folder_of_schema_1_still_verifies(dc):
    kit = ROOT / "adapters/tests/kit-1"
    assert dc.case("verify", kit, "--strict")["checks"]["exact"] == "pass"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("reduce --reduce xor", "integer --dtype"),
        ("reduce --input diffusion", "gives no case"),
        ("stencil --dtype i32", "no such case"),
        ("reduce --workers 2", "PEs of allreduce"),
        ("custom", "verify custom"),
    ],
)
def test_bad_options_leave_nothing_behind(dc, words, message):
    assert message in dc.refuses("generate", *words.split(), "--out", "kit")
    assert not list(dc.folder.iterdir())


def test_a_full_disk_leaves_nothing_behind(dc):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    said = dc("generate", "scatter", "--out", "kit", status=3, preexec_fn=limit).stderr
    assert "cannot write" in said and not list(dc.folder.iterdir())


def test_generate_overwrites_nothing(dc, small):
    assert "there already" in dc.refuses("generate", "reduce", "--out", "kit")
    assert "will not write over" in dc.refuses("verify", "kit", "--junit", "kit/manifest.json")
    dc("verify", "kit", "--strict")


def test_damaged_files_are_bad_input(dc, small):
    def refuses(message, name, damage):
        path = small / name
        before = path.exists() and path.read_bytes()
        damage(path)
        said = dc.refuses("verify", "kit")
        assert message in said and path.name in said
        path.unlink(missing_ok=True)
        if before:
            path.write_bytes(before)

    def link_outside(path):
        path.symlink_to(path.rename(dc.folder / "outside.npy"))

    def copy(path):
        path.write_bytes((small / "outputs/01-input.1.npy").read_bytes())

    control = "inputs/01-control-1.values.npy"
    refuses("has changed", control, lambda path: np.save(path, np.load(path) + 1))
    refuses("has changed", "inputs/01-input.index.npy", lambda p: np.save(p, np.load(p)[::-1]))
    refuses("No such file", control, os.unlink)
    refuses("leads out of the folder", control, link_outside)
    refuses("shape", "outputs/02-probe-1.1.npy", lambda p: np.save(p, np.zeros(999, np.float32)))
    refuses("output of no call", "outputs/01-input-3.npy", copy)
    refuses("the same output", "outputs/01-input.npy", copy)
    refuses("not a plain file", "outputs/01-input.7.npy", os.mkfifo)
    refuses("manifest.json:", "manifest.json", lambda p: p.write_text(p.read_text()[:500]))
    refuses("No such file", "manifest.json", os.unlink)
    dc("verify", "kit", "--strict")


def test_an_edited_manifest_is_bad_input(dc, small):
    text = (small / "manifest.json").read_text()

    def refuses(message, edit):
        manifest = json.loads(text)
        edit(manifest, manifest["cases"][0]["calls"][0])
        (small / "manifest.json").write_text(json.dumps(manifest))
        assert message in dc.refuses("verify", "kit")

    refuses("a newer detcheck", lambda top, _: top.update(schema=2, cases=None))
    refuses("did not write it", lambda top, _: top.clear())
    refuses("has changed", lambda top, _: top["cases"].pop())
    refuses("has changed", lambda _, call: call["controls"].clear())
    refuses("does not have", lambda top, _: top["cases"][0]["calls"].pop(1))
    refuses("Expected integer", lambda _, call: call.update(reps="many"))
    refuses("not the name of a call", lambda _, call: call.update(name="../01-input"))
    for path in ["../v.npy", "inputs/../../v.npy", "inputs/..", str(dc.folder / "v.npy")]:
        refuses("not name a file", lambda _, call, p=path: call["arrays"]["values"].update(file=p))
    (small / "manifest.json").write_text(json.dumps(json.loads(text), sort_keys=True, indent=8))
    dc("verify", "kit")


@pytest.mark.parametrize(
    "words", ["--param size=3", "--seed 1", "--dtype f64", "--op scan", "--output x.npy"]
)
def test_options_that_contradict_the_folder_are_refused(dc, small, words):
    assert re.search("folder|kit", dc.refuses("verify", "kit", *words.split()))
