"""A `lazy` attribute is worked out on first use, and then kept."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):  # noqa: N801
    """This is `functools.cached_property` without Python 3.11's lock, on which a forked child can wait for ever."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        computed = self._compute(instance)
        # The entry hides this descriptor from now on. If two threads get here together, both take the first's value.
        value: Value = instance.__dict__.setdefault(self._compute.__name__, computed)
        return value
