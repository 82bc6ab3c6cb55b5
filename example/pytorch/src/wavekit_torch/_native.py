"""Calls the native library. native/boundary.hpp reads the words that are written here."""

import ctypes
import struct
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

# In the order of wavekit::DataType.
DTYPES = (
    torch.float64,
    torch.float32,
    torch.float16,
    torch.bfloat16,
    torch.float8_e4m3fn,
    torch.float8_e5m2,
    torch.float8_e4m3fnuz,
    torch.float8_e5m2fnuz,
    torch.bool,
    torch.int8,
    torch.uint8,
    torch.int16,
    torch.uint16,
    torch.int32,
    torch.uint32,
    torch.int64,
    torch.uint64,
)
_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}


class Error(RuntimeError):
    """An argument was refused, or the device failed."""


class _Scratch(threading.local):
    """What PyTorch's allocator has lent to this thread's call."""

    def __init__(self) -> None:
        self.device: torch.device = None
        self.blocks: list[torch.Tensor] = []
        self.failure: BaseException | None = None


def _allocate(size: int) -> int:
    try:
        _scratch.blocks.append(torch.empty(size, dtype=torch.uint8, device=_scratch.device))
    except BaseException as failure:  # It can't pass through C++, so `call` raises it again.
        _scratch.failure = failure
        return 0
    return int(_scratch.blocks[-1].data_ptr())


_scratch = _Scratch()
_allocate_from_c = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(_allocate)
_library = ctypes.CDLL(str(Path(__file__).with_name("libwavekit_torch.so")))
_library.wavekit_start.restype = ctypes.c_char_p

BACKEND: str = _library.wavekit_start(_allocate_from_c).decode()
DEVICE_TYPE = "cpu" if BACKEND == "emulator" else "cuda"


def _append(words: list[int], arguments: Sequence[Any], device: torch.device) -> None:
    for argument in arguments:
        if isinstance(argument, int):
            words.append(argument)
        elif isinstance(argument, float):
            words += struct.unpack("q", struct.pack("d", argument))
        elif isinstance(argument, list):
            words.append(len(argument))
            _append(words, argument, device)
        else:
            if argument.device != device:
                raise Error(f"the tensors are on both {device} and {argument.device}")
            if argument.dtype not in _CODES:
                raise Error(f"WaveKit has no element type for {argument.dtype}")
            words += (argument.data_ptr(), _CODES[argument.dtype], argument.dim())
            words += argument.shape
            words += argument.stride()


def call(name: str, *arguments: Any) -> None:
    """Runs a native function on the current stream. The first argument is a tensor, or has one."""
    device = (arguments[0][0] if isinstance(arguments[0], list) else arguments[0]).device
    if device.type != DEVICE_TYPE:
        raise Error(f"this build is for {DEVICE_TYPE} tensors, but one is on {device}")
    if DEVICE_TYPE == "cpu":
        words = [0, 0]
    else:
        # torch.cuda.current_stream() takes several microseconds to wrap the same number.
        words = [device.index, torch._C._cuda_getCurrentRawStream(device.index)]
    _append(words, arguments, device)
    function = getattr(_library, f"wavekit_{name}")
    function.restype = ctypes.c_char_p
    _scratch.device = device
    message = function(struct.pack(f"{len(words)}q", *words), ctypes.c_size_t(len(words)))
    # The allocator reuses the blocks in stream order, so the kernels may still be running.
    _scratch.blocks.clear()
    if message is not None:
        failure, _scratch.failure = _scratch.failure, None
        raise failure or Error(f"wavekit::{name}: {message.decode().removeprefix(f'{name}: ')}")
