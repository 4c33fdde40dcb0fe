import glob
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from hashlife.cli import options
from hashlife.cli.messages import BAD_INPUT, note, report
from hashlife.errors import FileError, HashlifeError, about_file


@click.command()
@click.argument("sources", metavar="PATTERN...", nargs=-1, required=True)
@click.argument("output", metavar="OUT")
@options.to
@click.option("--gzip", "pack", is_flag=True, help="Compress the files written into a folder.")
@click.option("--force", is_flag=True, help="Replace files that are already in the folder.")
@options.rule
@options.memory
def convert(sources: tuple[str, ...], output: str, to: str | None, pack: bool, force: bool, rule: str | None) -> None:
    """Write patterns in another format.

    OUT is a file, whose suffix gives the format (.rle, .mc, .cells or .lif, and .gz after it compresses),
    or - for standard output. Several patterns, or a folder with its subfolders, go into the folder OUT.
    """
    from hashlife.cli import patterns
    from hashlife.io import save

    names, path = [name for source in sources for name in _matching(source)], save.as_path(output)
    is_file = not path.is_dir() and (output == patterns.STANDARD_STREAM or save.format_of(path))
    if path.is_dir() or output.endswith(("/", os.sep)) or len(names) > 1 or (os.path.isdir(names[0]) and not is_file):
        if is_file:
            raise click.UsageError(f"several patterns need a folder to go into, not {output}")
        suffix = save.format_named(to or "rle").suffixes[0] + ".gz" * pack
        _convert_many(_listed(names, path), path, suffix, to or "rle", force, rule)
    elif pack:
        raise click.UsageError("--gzip is for folders; for one file, end its name with .gz")
    else:
        destination = patterns.Destination(output, to)
        destination.write(patterns.read(names[0], rule))


def _matching(source: str) -> list[str]:
    """Windows leaves wildcards to the program."""
    return (not os.path.lexists(source) and sorted(glob.glob(source.replace("[", "[[]")))) or [source]


def _listed(sources: list[str], output: Path) -> dict[str, Path]:
    """Each pattern, and the subfolder that it goes into."""
    places: dict[str, Path] = {}
    for source in sources:
        if os.path.isdir(source):
            seen = {_identity(output)} if output.is_dir() else set()
            for path in _files_under(Path(source), seen):
                places |= _with_members(str(path), path.parent.relative_to(source))
        else:
            places |= _with_members(source, Path())
    if not places:
        raise FileError(f"there are no files in {', '.join(sources)}")
    return places


def _with_members(source: str, subfolder: Path) -> dict[str, Path]:
    """An archive is like a folder of its name."""
    from hashlife.io.load import members

    with suppress(HashlifeError):  # Reading it will say what is wrong.
        if os.path.isfile(source) and (inside := members(source)):
            parts = {name: re.split(r"[/\\:]", name.removeprefix(source))[:-1] for name in inside}
            return {name: subfolder.joinpath(Path(source).stem, *parts[name]) for name in inside}
    return {source: subfolder}


def _files_under(folder: Path, seen: set[tuple[int, int]]) -> Iterator[Path]:
    """Hidden names are passed over, and so are folders already `seen`, to which a link may lead back."""
    with about_file(folder):
        seen.add(_identity(folder))
        inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    yield from (path for path in inside if path.is_file())
    for path in inside:
        if path.is_dir() and _identity(path) not in seen:
            yield from _files_under(path, seen)


def _convert_many(places: dict[str, Path], folder: Path, suffix: str, to: str, force: bool, rule: str | None) -> None:
    from hashlife.cli import patterns

    # Even --force does not let a file of this run, read or written, be replaced by another's conversion.
    owners = {_identity(Path(name)): name for name in places if os.path.isfile(name)}
    failed = []
    for name, subfolder in places.items():
        try:
            pattern, target = patterns.read(name, rule), folder / subfolder / (_stem(name) + suffix)
            if os.path.exists(target) and (owner := owners.get(_identity(target), name)) != name:
                raise FileError(f"{name}: {target} is taken by {owner}")
            if os.path.lexists(target) and not force:
                raise FileError(f"{name}: {target} is there already; --force replaces it")
            with about_file(target.parent):
                target.parent.mkdir(parents=True, exist_ok=True)
            patterns.Destination(str(target.absolute() if str(target).startswith("~") else target), to).write(pattern)
            owners[_identity(target)] = name
        except HashlifeError as error:
            report(error)
            failed.append(name)
    count = f"converted {len(places) - len(failed)} of {len(places)}"
    note(f"{count}; failed: {', '.join(failed)}" if failed else count)
    if failed:
        sys.exit(BAD_INPUT)


def _stem(name: str) -> str:
    from hashlife.io import save

    path = Path(Path(name).stem if save.is_packed(Path(name)) else name)
    return path.stem if save.format_of(path) or path.suffix == ".txt" else path.name


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
