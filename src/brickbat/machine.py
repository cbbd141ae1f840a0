"""How to use this machine's cores and memory."""

import ctypes
import os
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@cache
def cores() -> int:
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=True))


def allowed_processors() -> list[int]:
    return sorted(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1))


def threads_per_unit() -> int:
    """It depends on the machine and never on `jobs`, because sums differ with the number of threads."""
    return min(4, max(1, cores() // 2))


def keep_freed_memory() -> None:
    """Stop glibc from returning each batch's buffers to the kernel, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 512 << 20)
