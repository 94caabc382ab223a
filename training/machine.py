"""The cores, the device and the precision that torch works with."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from fantan.support.errors import InputError, quoted

ROWS_IN_CACHE = 512  # given to a network at once; with more, a processor waits for its memory
_MOST_USEFUL_THREADS = 4
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # as in malloc.h


@contextmanager
def torch_threads(wanted: int | None) -> Iterator[None]:
    """Give torch these threads for a while, and numpy one, since its threads would only fight torch's."""
    before = torch.get_num_threads()  # the cores that may be used, or OMP_NUM_THREADS
    with threadpool_limits(1, "blas"):
        torch.set_num_threads(wanted or min(before, _MOST_USEFUL_THREADS))
        try:
            yield
        finally:
            torch.set_num_threads(before)


@contextmanager
def torch_defaults() -> Iterator[None]:
    """Gradients and 32-bit weights, whatever the caller has asked of torch."""
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float32)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_default_dtype(before)


def keep_freed_memory() -> None:
    """glibc would hand each freed tensor back to the system, and fault its pages in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # the most that it takes
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 512 << 20)


def checked_device(name: str, worker: int = 0) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and worker and torch.cuda.device_count():
        name = f"cuda:{worker % torch.cuda.device_count()}"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"torch cannot use the device {quoted(name)} ({cause}); try --device cpu") from None
    return device


def chosen_dtype(precision: str, device: torch.device) -> torch.dtype:
    """bfloat16 more than doubles the speed where the processor has it, and is far slower where not."""
    capabilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # older ones cannot tell
    has_bfloat16 = device.type == "cpu" and capabilities.get("avx512_bf16", False)
    has_bfloat16 |= device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    use_it = has_bfloat16 if precision == "auto" else precision == "bfloat16"
    return torch.bfloat16 if use_it else torch.float32
