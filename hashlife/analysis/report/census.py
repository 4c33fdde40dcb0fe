"""Count objects by apgcode."""

from collections import Counter
from collections.abc import Iterator, Mapping

from hashlife.analysis.objects.clusters import clusters_of
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.recogniser import Recogniser
from hashlife.analysis.objects.segment import Segmenter
from hashlife.analysis.objects.separation import separate
from hashlife.analysis.objects.shapes import Shape, TreeShape
from hashlife.analysis.report import naming


def count_objects(segmenter: Segmenter, objects: Objects, phase_at: int) -> dict[str, int]:
    """Return the census of objects that never meet, or raise `NoCensusError`.

    It does not depend on how they were cut. A few shapes can be separated in more than one way, and their phase then
    decides, so all are taken as they are at the generation `phase_at`.
    """
    recogniser = segmenter.recogniser
    as_cut = Counter(shape for shape, _, _ in segmenter.same_velocity.merged(objects))
    shapes: Counter[Shape] = Counter()
    for shape, count in as_cut.items():
        for part, times in _listable_parts(recogniser, recogniser.in_phase(shape, phase_at - objects.epoch)):
            shapes[part] += count * times
    return count_codes(recogniser, shapes, known={})


def _listable_parts(recogniser: Recogniser, shape: Shape) -> Iterator[tuple[Shape, int]]:
    """Yield a traced shape as it is, and a tree as its different clusters, each with how often it occurs."""
    if not isinstance(shape, TreeShape):
        yield shape, 1
        return
    for cells, times in clusters_of(shape):
        yield recogniser.with_period(cells, shape.period), times


def count_codes(recogniser: Recogniser, shapes: Counter[Shape], known: dict[Shape, str]) -> dict[str, int]:
    """Separate the shapes, and count their parts by apgcode. `known` keeps the codes of parts from call to call."""
    parts: Counter[Shape] = Counter()
    for shape, count in shapes.items():
        recogniser.context.report()
        if shape in known:
            parts[shape] += count
            continue
        for part, _, _ in separate(recogniser, shape):
            parts[part] += count
    codes: Counter[str] = Counter()
    for part, count in parts.items():
        if part not in known:
            known[part] = naming.census_code(recogniser.context, part)
        codes[known[part]] += count
    return most_common_first(codes)


def most_common_first(codes: Mapping[str, int]) -> dict[str, int]:
    """Return a census in its order: by falling count, and then with the shortest code first."""
    return dict(sorted(codes.items(), key=lambda item: (-item[1], len(item[0]), item[0])))
