"""Tunes glibc's allocator for training. With another C library this does nothing."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Otherwise each large tensor goes back to the kernel, and is faulted in again next step."""
    if _GLIBC:
        _GLIBC.mallopt(_MMAP_THRESHOLD, 32 << 20)  # the most that it allows
        _GLIBC.mallopt(_TRIM_THRESHOLD, 1 << 30)


def return_freed_memory() -> None:
    """Batches of ever-changing shapes leave holes in the heap, which would grow to gigabytes."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
