"""What goes to standard error: notes, errors and the progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn

import click

from hashlife.errors import HashlifeError, MemoryCapError

BAD_INPUT, UNDECIDED, UNEXPECTED, INTERRUPTED = 1, 3, 4, 130
_SECONDS_BEFORE_BAR = 1.0


def printable(text: str) -> str:
    """Users' text, with what a terminal would obey or could not show spelled out."""
    text = "".join(letter if letter.isprintable() or letter == "\t" else ascii(letter)[1:-1] for letter in text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.replace("\\udc", "\\x").encode(encoding, "backslashreplace").decode(encoding)


def note(text: str) -> None:
    with suppress(OSError):  # The terminal may have hung up.
        click.echo(f"hashlife: {printable(text)}", err=True)


def report(error: HashlifeError) -> None:
    note(f"error: {error}" + ("; --memory sets the cap" if isinstance(error, MemoryCapError) else ""))


def fail(error: HashlifeError) -> NoReturn:
    report(error)
    sys.exit(BAD_INPUT)


class PassedOver:
    """This counts the scripts, pictures and notes that a batch leaves out, to tell of them in one line."""

    def __init__(self) -> None:
        self._count = 0
        self._first = ""

    def add(self, name: str) -> None:
        self._count += 1
        self._first = self._first or name

    def tell(self) -> None:
        if self._count == 1:
            note(f"passed over {self._first}, which is no pattern by its name")
        elif self._count:
            note(f"passed over {self._first} and {self._count - 1:,} more, which are no patterns by their names")


@contextmanager
def long_work(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """Announce any compiling. On a terminal, yield a callback that draws a bar once the work proves long."""
    from hashlife.jit import machine

    machine.on_long_compile(lambda: note("compiling the engine for this machine; this takes a moment, once"))
    if not sys.stderr.isatty():
        yield None
        return
    show_at = time.monotonic() + _SECONDS_BEFORE_BAR
    with ExitStack() as stack:
        bars: list[Any] = []

        def update(done: int, total: int) -> None:
            if not bars and done < total and time.monotonic() >= show_at:
                from rich.console import Console
                from rich.progress import Progress, TimeElapsedColumn

                columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
                bars.append(Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False))
                stack.enter_context(bars[0]).add_task(title, total=1)
            for bar in bars:
                bar.update(bar.task_ids[0], completed=done / total)

        yield update
