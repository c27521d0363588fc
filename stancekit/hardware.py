"""Which device and precision a model gets. Importing torch takes seconds, so it is asked only about a GPU."""

import ctypes
import os
from functools import cache
from typing import Literal

lazy import torch
lazy from llvmlite.binding import get_host_cpu_features

from stancekit import runtime
from stancekit.errors import StancekitError

Precision = Literal["auto", "float32", "bfloat16", "int8"]


@cache
def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True


def device_name() -> str:
    """The device that `--device` asks for; by default a CUDA GPU if there is one."""
    name = runtime.current().device
    if name != "auto":
        return name
    if not _has_cuda_driver():
        return "cpu"
    return "cuda" if torch.cuda.is_available() else "cpu"


def device_stamp() -> list[object]:
    """All that decides `device_name`, for the key of a step that may never use a device."""
    return [runtime.current().device, _has_cuda_driver(), os.environ.get("CUDA_VISIBLE_DEVICES")]


def has_bfloat16(device: object) -> bool:
    """Whether a torch device multiplies bfloat16 in hardware. Emulated, it is slower than float32."""
    if str(device).startswith("cuda"):
        return torch.cuda.is_available() and bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return _cpu_has(device, "avx512bf16")


def has_int8(device: object) -> bool:
    """Whether oneDNN has fast products of 8-bit integers for a torch device: an x86 processor with AVX2 or better."""
    return _cpu_has(device, "avx2")


def _cpu_has(device: object, instructions: str) -> bool:
    return str(device).startswith("cpu") and bool(get_host_cpu_features().get(instructions))


def chosen_precision(precision: Precision, allows_int8: bool = True) -> Precision:
    """What `auto` stands for on the current device."""
    device = device_name()
    int8 = allows_int8 and has_int8(device)
    if precision == "int8" and not int8:
        raise StancekitError("int8 is not available for this feature on this device. Leave the precision at auto.")
    if precision != "auto":
        return precision
    return "int8" if int8 else "bfloat16" if has_bfloat16(device) else "float32"
