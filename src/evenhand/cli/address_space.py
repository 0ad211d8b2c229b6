"""Let a command run under a cap on its address space, such as `ulimit -v`."""

import sys

_M_ARENA_MAX = -8


def spare_address_space() -> None:
    """glibc reserves 64 MB for each of Polars' threads, which fills a 1 GB cap before any row is read."""
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            import ctypes

            if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
                mallopt(_M_ARENA_MAX, 1)
