"""The command line. Each verb is a module of its own, which is imported only when it is needed."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from hashlife.cli.messages import INTERRUPTED, fail
from hashlife.errors import HashlifeError

VERBS = [
    "run",
    "info",
    "convert",
    "catalog",
    "lifespan",
    "census",
    "classify",
    "metafy",
    "demetafy",
    "predecessor",
    "twins",
    "soups",
    "ant",
    "worm",
    "polygon",
    "draw",
    "plot",
    "view",
]


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return VERBS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"hashlife.cli.{cmd_name}"), cmd_name) if cmd_name in VERBS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HashlifeError as error:
            fail(error)
        except KeyboardInterrupt:
            click.echo("hashlife: interrupted", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hashlife", prog_name="hashlife")
def verbs() -> None:
    """Explore Conway's Life and its relatives, exactly and fast.

    PATTERN is a file, a catalog name such as acorn, an apgcode, an RLE body such as 'bo$2bo$3o!', or -
    for standard input.
    """


def main() -> None:
    sys.set_int_max_str_digits(0)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # We never use its threads, which spin at start-up.
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    try:
        verbs(prog_name="hashlife")
    finally:
        gc.freeze()  # Nor need they be searched on the way out.
