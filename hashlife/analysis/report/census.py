"""Count objects by apgcode."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.segment import Segmenter
from hashlife.analysis.objects.separation import separate
from hashlife.analysis.objects.shapes import Recogniser, Shape
from hashlife.analysis.report import naming


def count_objects(segmenter: Segmenter, objects: Objects) -> dict[str, int]:
    """The most common come first."""
    shapes, is_alone = [], np.ones(len(objects), bool)
    for group, whole in segmenter.same_velocity.groups(objects):
        if whole:  # Neighbours may touch in another phase, and then count as one.
            shapes.append(whole)
            is_alone[group] = False
    shapes += [objects.shapes[kind] for kind in objects.kinds[is_alone].tolist()]
    return count_codes(segmenter.recogniser, Counter(shapes))


def count_codes(recogniser: Recogniser, shapes: Counter[Shape]) -> dict[str, int]:
    parts: Counter[Shape] = Counter()
    for shape, count in shapes.items():
        recogniser.context.report()
        parts.update({part: count * times for part, times in separate(recogniser, shape).items()})
    codes: Counter[str] = Counter()
    for shape, count in parts.items():
        facts = (shape.period, any(shape.displacement), shape.population)
        codes[naming.code_of(shape.cells_at, *facts, recogniser.context.rule) or naming.oversize_code(*facts)] += count
    return most_common_first(codes)


def most_common_first(codes: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(codes.items(), key=lambda item: (-item[1], len(item[0]), item[0])))
