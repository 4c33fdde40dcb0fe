"""What every family of rules has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType

Colour = tuple[int, int, int]


class Transitions(ABC):
    """How cells change, whatever the grid. Each family is a frozen dataclass, so equal rules share their memos."""

    states: int
    radius: int = 1
    """How far a cell sees."""
    colours: Mapping[int, Colour] = MappingProxyType({})
    """Of the states for which the rule has any."""

    @abstractmethod
    def __str__(self) -> str:
        """The canonical spelling, which is Golly's."""

    @property
    def state_names(self) -> tuple[str, ...]:
        """Return a name for each state, in order. It is "" where none is known.

        These names suit every family in which a cell that does not survive decays through the higher states.
        """
        decaying = (f"dying, stage {state - 1}" for state in range(2, self.states))
        return ("dead", "alive", *decaying)

    @property
    def fills_empty_space(self) -> bool:
        return False

    def at(self, generation: int) -> "Transitions":
        """Those that hold from that generation on."""
        return self
