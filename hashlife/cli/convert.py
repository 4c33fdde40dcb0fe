import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from hashlife.cli import options
from hashlife.cli.messages import BAD_INPUT, note, report
from hashlife.errors import FileError, HashlifeError, translated


@click.command()
@click.argument("sources", metavar="PATTERN...", nargs=-1, required=True)
@click.argument("output", metavar="OUT")
@options.to
@click.option("--gzip", "pack", is_flag=True, help="Compress the files written into a folder.")
@options.rule
@options.memory
def convert(sources: tuple[str, ...], output: str, to: str | None, pack: bool, rule: str | None) -> None:
    """Write patterns in another format.

    OUT is a file, whose suffix gives the format (.rle, .mc, .cells or .lif, and .gz after it compresses),
    or - for standard output. Several patterns, or a folder of them, go into the folder OUT.
    """
    from hashlife import files
    from hashlife.cli import patterns

    is_many = len(sources) > 1 or (os.path.isdir(sources[0]) and not files.format_of(Path(output)) and output != "-")
    if os.path.isdir(output) or output.endswith(("/", os.sep)) or is_many:
        if not os.path.isdir(output) and (output == "-" or files.format_of(Path(output))):
            raise click.UsageError(f"several patterns need a folder to go into, not {output}")
        _convert_many(sources, Path(output), to or "rle", pack, rule)
    elif pack:
        raise click.UsageError("--gzip is for folders; for one file, end its name with .gz")
    else:
        destination = patterns.Destination(output, to)
        destination.write(patterns.read(sources[0], rule, will_save=True))


def _convert_many(sources: tuple[str, ...], folder: Path, to: str, pack: bool, rule: str | None) -> None:
    from hashlife import files
    from hashlife.cli import patterns

    with translated(str(folder)):
        folder.mkdir(parents=True, exist_ok=True)
    names = list(dict.fromkeys(_expanded(sources)))
    suffix = patterns.output_format(None, to).suffixes[0] + (".gz" if pack else "")
    # No file of this run, read or written, may be replaced by another's conversion.
    owners = {_identity(Path(name)): name for name in names if os.path.isfile(name)}
    failed = []
    for name in names:
        try:
            pattern = patterns.read(name, rule, will_save=True)
            path = Path(name)
            path = Path(path.stem) if files.is_packed(path) else path
            target = folder / ((path.stem if files.format_of(path) or path.suffix == ".txt" else path.name) + suffix)
            if os.path.exists(target) and (owner := owners.get(_identity(target), name)) != name:
                raise FileError(f"{name}: {target} is taken by {owner}")
            patterns.Destination(str(target), to).write(pattern)
            owners[_identity(target)] = name
        except HashlifeError as error:
            report(error)
            failed.append(name)
    note(f"converted {len(names) - len(failed)} of {len(names)}" + (f"; failed: {', '.join(failed)}" if failed else ""))
    if failed:
        sys.exit(BAD_INPUT)


def _expanded(sources: tuple[str, ...]) -> Iterator[str]:
    for source in sources:
        if os.path.isdir(source):
            with translated(source):
                inside = sorted(Path(source).iterdir())
            yield from (str(path) for path in inside if path.is_file() and not path.name.startswith("."))
        else:
            yield source


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
