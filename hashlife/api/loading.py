"""Patterns from their sources."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from hashlife.errors import HashlifeError
from hashlife.io import collections, sources
from hashlife.pattern import Pattern, Source as Source, from_record
from hashlife.rule import Rule

if TYPE_CHECKING:
    from hashlife_catalog import Entry


def load(source: Source, *, rule: Rule | str | None = None) -> Pattern:
    """Read a path, `ARCHIVE.zip/MEMBER`, a catalog name, an apgcode, `soup:ID` or a binary stream.

    `rule` replaces the pattern's own.
    """
    if isinstance(source, Pattern):
        return source if rule is None else source.with_rule(rule)
    with sources.named_in_errors(source):
        return from_record(*sources.read(source, rule))


def load_all(source: Source | Iterable[Source], *, rule: Rule | str | None = None) -> Iterator[Pattern]:
    """Each pattern of a folder, an archive, a file with one on each line, or a list of any of these.

    One that has no name gets that of its source. After an error, `next` goes on with the pattern after it.
    """

    def loaded(item: Pattern | collections.Item) -> Pattern:
        pattern = load(item, rule=rule) if isinstance(item, Pattern) else load_item(item, rule)
        return pattern if pattern.name or isinstance(item, Pattern) else pattern.with_notes(name=item.name)

    is_one = isinstance(source, str | bytes | Pattern) or hasattr(source, "read") or not isinstance(source, Iterable)
    parts: Iterable[Source] = [source] if is_one else source  # type: ignore[assignment,list-item]
    return map(
        loaded,
        (item for part in parts for item in ([part] if isinstance(part, Pattern) else collections.Walk().items(part))),
    )


def load_item(item: collections.Item, rule: Rule | str | None) -> Pattern:
    """Read a pattern of a batch. Errors begin with its name."""
    if isinstance(item.content, HashlifeError):
        raise item.content
    with sources.named_in_errors(item.name):
        return from_record(*item.read(rule))


def catalog(word: str = "") -> "list[Entry]":
    """The named patterns, or those that mention a word. `load` takes an entry's `name`."""
    import hashlife_catalog

    return hashlife_catalog.search(str(word))


def load_entry(name: str) -> Pattern:
    """From the catalog, whatever files there are."""
    return from_record(*sources.from_catalog(name))


def parse(text: str | bytes, *, rule: Rule | str | None = None) -> Pattern:
    """Read text in any format. `rule` replaces the pattern's own."""
    return from_record(*sources.from_text(text, rule))


def soup(soup_id: str, *, symmetry: str | None = None, rule: Rule | str | None = None) -> Pattern:
    """The random soup that apgsearch makes from an id. `rule` replaces the id's own, which is Life by default."""
    return from_record(*sources.from_soup_id(soup_id, symmetry, rule))
