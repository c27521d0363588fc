import os
import subprocess
import sys

import pytest
import torch

import stancekit as sk
from stancekit import hardware
from stancekit.text import int8

pytestmark = pytest.mark.skipif(not hardware.has_int8("cpu"), reason="This CPU has no fast int8.")


@pytest.mark.parametrize("gelu", [False, True])
def test_a_layer_is_close_to_float32_despite_outliers(gelu):
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(128, 384) / 20, torch.randn(128), torch.randn(200, 384)
    rows[:, 5] = 100 + 60 * rows[:, 5]  # An input that is always huge, and that the weights all but ignore.
    weight[:, 5] /= 100
    rows[100::10] *= 50  # Huge tokens, of which the sample has none.
    rows[101] = 0
    exact = torch.nn.functional.linear(rows, weight, bias)
    exact = torch.nn.functional.gelu(exact) if gelu else exact
    errors = (int8.Linear(weight, bias, gelu, rows[:64])(rows) - exact).norm(dim=1) / exact.norm(dim=1)
    assert errors.max() < 0.03


def test_sums_do_not_saturate_on_a_cpu_without_vnni():
    """The rotation spreads one huge input over a whole block, so every code there is the greatest."""
    program = """
import torch
from stancekit.text import int8
sample, weight = torch.cat([torch.ones(32, 128), -torch.ones(32, 128)]), torch.eye(128)
print(float(int8.Linear(weight, None, False, sample)(torch.eye(128)).sub(weight).abs().max()))
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert float(subprocess.check_output([sys.executable, "-c", program], env=environment)) < 1e-4


def test_a_model_that_is_trained_is_not_in_int8(tiny_model):
    assert sk.ModelOptions(tiny_model).versions()["precision"] == "int8"
    assert sk.FinetuneOptions(tiny_model).versions()["precision"] != "int8"
    with pytest.raises(sk.StancekitError, match="int8 is not available"):
        sk.FinetuneOptions(tiny_model, precision="int8").versions()
