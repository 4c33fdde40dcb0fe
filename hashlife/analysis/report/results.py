"""What the analyses return. Attributes are named like the keys that `--json` prints."""

from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["settles", "grows", "undecided"]


@dataclass(frozen=True)
class Lifespan:
    verdict: Verdict
    proved: bool
    """False if the verdict is undecided, or the growth is only observed."""
    reason: str
    lifespan: int | None = None
    final_population: int | None = None
    census: dict[str, int] | None = None
    """Apgcode to count, the most common first."""
    names: dict[str, str] = field(default_factory=dict)
    """The common names of those apgcodes that have one."""


@dataclass(frozen=True)
class Census:
    verdict: Verdict
    proved: bool
    reason: str
    census: dict[str, int] | None
    names: dict[str, str]


@dataclass(frozen=True)
class Classification:
    class_: Literal["I", "II", "III", "IV", "V", "VI"]
    kind: str
    proved: bool
    description: str
    period: int | None = None
    displacement: tuple[int, int] | None = None
    speed: str | None = None
    apgcode: str | None = None
    name: str | None = None
    emits: dict[str, int] | None = None
    """What a gun, puffer or rake sheds in each period."""
    lifespan: int | None = None
    names: dict[str, str] = field(default_factory=dict)
    """Of what it emits."""

    def __str__(self) -> str:
        return self.description
