"""This is the verb `search`."""

import logging
import sys
from typing import Unpack

import click

from hashlife.cli import options
from hashlife.cli.notices import BAD_INPUT, long_work
from hashlife.errors import FileError


@click.command()
@click.argument("source")
@options.rule
@options.search
def search(source: str, rule: str | None, as_json: bool, **settings: Unpack[options.SearchOptions]) -> None:
    """Run your own small patterns to ash, as fast as soups.

    SOURCE is a file with an RLE body or an apgcode on each line, any other file of patterns, a folder, an archive,
    or - for standard input.
    """
    from hashlife.analysis.report.phrases import counted
    from hashlife.cli import patterns, search_report
    from hashlife.soups import api

    logging.disable()  # Dask and loky log what we report ourselves, or mend.
    with long_work("searching"):
        found = api.search(patterns.opened(source), rule=rule, **settings)
    if not found.patterns and not found.errors:
        raise FileError(f"there are no patterns in {patterns.name_of(source)}")
    search_report.show(found, f"{counted(found.patterns, 'pattern')}, {found.rule}", as_json)
    if found.errors:
        sys.exit(BAD_INPUT)
