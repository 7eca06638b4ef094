"""PyTorch's tensors, on the CPU and on a GPU where there is one."""

import numpy as np
import pytest
import torch

import detcheck

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
ONE = dict(dtype="f32", input="uniform:n=50", reps=2)


@on_each_device
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_the_function_gets_tensors_like_the_users(device, dtype):
    given = torch.arange(96, device=device).reshape(8, 12).to(dtype).requires_grad_().T[1::2]
    keep = torch.arange(8, device=device) % 3 == 0

    def function(x, mask):
        assert (x.dtype, x.device, x.stride()) == (dtype, given.device, given.stride())
        assert torch.equal(x, given) and mask.dtype == torch.bool and torch.equal(mask, keep)
        return torch.autograd.grad((x * x * mask).sum(), x)[0], x * 2

    detcheck.assert_passes(detcheck.check(function, "custom", x=given, mask=keep, reps=2))


@on_each_device
def test_a_changed_tensor_is_seen(device):
    result = detcheck.check(
        lambda values: values.neg_().sum().neg(), "reduce", tensors=device, **ONE
    )
    assert result.causes == {"input-modified"}


@on_each_device
def test_exact_and_ulp_error_take_tensors(device):
    values = torch.ones(2, 257, dtype=torch.bfloat16, device=device, requires_grad=True).T
    out = detcheck.exact("reduce", values=values, axis=0)
    assert (out.dtype, out.device, out.tolist()) == (torch.bfloat16, values.device, [256, 256])
    assert detcheck.ulp_error("reduce", out, values=values, axis=0).tolist() == [0.5, 0.5]
    assert detcheck.verify("reduce", [out, out], values=values, axis=0)
    assert detcheck.compare(out, out + 2).max_ulp == 1


def test_annotations_ask_for_tensors_and_a_mistake_gets_advice():
    def annotated(values: torch.Tensor, dtype):
        return torch.sum(values, dtype=dtype)

    result = detcheck.check(annotated, "reduce", **ONE)
    assert result and torch.__version__ in result.cases[0].json["version"]
    assert "tensors='cpu'" in str(detcheck.check(lambda values: torch.sum(values), "reduce", **ONE))


def test_a_module_is_called_by_the_names_of_forward():
    layer = torch.nn.LayerNorm(16)
    assert detcheck.check(layer, "custom", input=torch.arange(64.0).reshape(4, 16), reps=2)


def test_an_expanded_index_and_a_numpy_array_become_tensors():
    def function(values, index, size, dim):
        return values.new_zeros(size, 2).scatter_add_(dim, index, values)

    index = torch.tensor([[0], [1], [0]]).expand(3, 2)
    given = dict(values=np.arange(6.0).reshape(3, 2)[::-1], index=index, size=2)
    detcheck.assert_passes(detcheck.check(function, "scatter", tensors="cpu", reps=2, **given))


def test_workers_set_the_thread_count_for_the_call_only():
    before, seen = torch.get_num_threads(), set()

    def function(values):
        seen.add(torch.get_num_threads())
        return values.sum()

    detcheck.check(function, "reduce", tensors="cpu", workers=[1, before + 1], **ONE)
    assert (seen, torch.get_num_threads()) == ({1, before + 1}, before)


def test_flush_to_zero_does_not_outlast_the_check():
    def function(values):
        torch.set_flush_denormal(True)
        return values.sum()

    result = detcheck.check(function, "reduce", tensors="cpu", **ONE | {"input": "subnormal:n=9"})
    assert result.causes == {"subnormal-flush"}
    assert (np.float32(1e-40) * np.float32(2)).view(np.uint32) != 0


@pytest.mark.parametrize(
    ("tensor", "words"),
    [
        (torch.eye(2).to_sparse(), "sparse"),
        (torch.ones(2, device="meta"), "meta"),
        (torch.ones(2, dtype=torch.complex64), "complex64"),
        (torch.ones(2).to(torch.float8_e5m2), "float8"),
    ],
)
def test_other_tensors_are_refused(tensor, words):
    with pytest.raises(detcheck.InputError, match=words):
        detcheck.exact("reduce", values=tensor)


def test_a_missing_device_is_no_pass():
    with pytest.raises(detcheck.UnableError, match="cuda:99"):
        detcheck.check(lambda values: values.sum(), "reduce", tensors="cuda:99")
