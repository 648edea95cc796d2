"""How many cores this process may really use."""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def allowed_cores(root: Path = Path("/")) -> int:
    """The smaller of the affinity mask and the cgroup quota.

    A container sees all of its host's cores, and is throttled hard if it starts a thread for each.
    """
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min([visible or 1, *(math.ceil(quota) for quota in _quotas(root))]))


def _quotas(root: Path) -> Iterator[float]:
    """Every CPU quota, in cores, on this process's cgroup and on those above it."""
    mount = root / "sys/fs/cgroup"
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        own = PurePosixPath(group.lstrip("/"))
        for level in (own, *own.parents):
            if not controllers:  # cgroup v2
                limit = _read(mount / level / "cpu.max").split()
            elif "cpu" in controllers.split(","):  # cgroup v1
                folder = mount / "cpu" / level
                limit = [_read(folder / "cpu.cfs_quota_us"), _read(folder / "cpu.cfs_period_us")]
            else:
                break
            if len(limit) == 2 and all(part.isdigit() for part in limit):  # not "max" or -1
                yield int(limit[0]) / int(limit[1])


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8").strip()
    except OSError:
        return ""
