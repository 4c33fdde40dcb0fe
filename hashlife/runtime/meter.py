"""Counts the work that each thread has done, so that a search can be limited without a clock.

A unit is about a microsecond on a slow machine. Unlike time, it is the same on every machine.
"""

import threading


class _Count(threading.local):
    work = 0


_count = _Count()


def add(work: int) -> None:
    _count.work += work


def reading() -> int:
    return _count.work
