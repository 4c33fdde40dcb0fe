"""Count objects by apgcode."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.segment import Segmenter
from hashlife.analysis.objects.separation import separate
from hashlife.analysis.objects.shapes import Recogniser, Shape
from hashlife.analysis.report import naming
from hashlife.rule import Rule


def count_objects(segmenter: Segmenter, objects: Objects) -> dict[str, int]:
    """The most common come first."""
    shapes, is_alone = [], np.ones(len(objects), bool)
    for group, whole in segmenter.same_velocity.groups(objects):
        if whole:  # Neighbours may touch in another phase, and then count as one.
            shapes.append(whole)
            is_alone[group] = False
    shapes += [objects.shapes[kind] for kind in objects.kinds[is_alone].tolist()]
    return count_codes(segmenter.recogniser, Counter(shapes), {})


def count_codes(recogniser: Recogniser, shapes: Counter[Shape], known: dict[Shape, str]) -> dict[str, int]:
    """`known` keeps the codes of shapes that cannot be separated."""
    parts: Counter[Shape] = Counter()
    for shape, count in shapes.items():
        recogniser.context.report()
        for part, _, _ in [(shape, 0, 0)] if shape in known else separate(recogniser, shape):
            parts[part] += count
    codes: Counter[str] = Counter()
    for shape, count in parts.items():
        known[shape] = known.get(shape) or code_of_shape(shape, recogniser.context.rule)
        codes[known[shape]] += count
    return most_common_first(codes)


def code_of_shape(shape: Shape, rule: Rule) -> str:
    facts = (shape.period, any(shape.displacement), shape.population)
    return naming.code_of(shape.cells_at, *facts, rule) or naming.oversize_code(*facts)


def most_common_first(codes: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(codes.items(), key=lambda item: (-item[1], len(item[0]), item[0])))
