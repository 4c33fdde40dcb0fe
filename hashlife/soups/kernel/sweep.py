"""A sweep steps a long row of 32-bit words, each of which is a column of cells. It is compiled for each rule.

A vector holds 16 columns. The cells at the two ends of a word come out wrong, one more with each generation, which is
why the field's words have a rim.
"""

from functools import lru_cache
from typing import NamedTuple

from llvmlite import ir

from hashlife.engine.steppers.logic import next_cells
from hashlife.jit import machine
from hashlife.jit.circuit import I32, I64, LANES, ROWS, Builder, Circuit, Value, load, new_function, repeat, shuffle
from hashlife.rules.life_like import LifeLike
from hashlife.soups.kernel.field import RIM, STRIP_BYTES, STRIP_ROWS
from hashlife.soups.kernel.vectors import CHUNK, CHUNK_BYTES, WORD_BYTES

VECTOR_BYTES = 8 * LANES
_COLUMNS = VECTOR_BYTES // WORD_BYTES
_WORDS = ir.VectorType(I32, _COLUMNS)
_DELAYED_GENERATION = 2
"""From this generation on, a sweep works one vector behind. The processor can then overlap the two chains of gates."""


class Sweeps(NamedTuple):
    """These are the three sweeps of one rule. The code lives as long as these objects do."""

    whole_step: machine.Code
    one_generation: machine.Code
    small_field: machine.Code


@lru_cache(maxsize=16)
def compile_sweeps(rule: LifeLike) -> Sweeps:
    """Return the sweeps for a rule, which `Field` describes."""
    return Sweeps(
        machine.load(_emit_for_chunks, rule, RIM),
        machine.load(_emit_for_chunks, rule, 1),
        machine.load(_emit_for_small_field, rule),
    )


def _emit_for_chunks(rule: LifeLike, generations: int) -> str:
    """Return the code that steps listed chunks by that many generations, taking two chunks as one vector.

    It takes the address of the field, that of the list, the number of pairs listed, and an address for the results.

    Each generation lags one column behind the last, so it needs only the present vector and the one before it, and all
    of them stay in registers. The results always lag by `RIM` columns.
    """
    builder, (field, listed, pairs, results) = new_function(4)
    delay = 1 if generations > _DELAYED_GENERATION else 0

    def step_pair(pair: Value, *from_last_pair: Value) -> list[Value]:
        for_next_pair: list[Value] = []

        def previous(vector: Value) -> Value:
            """Return what this vector was for the last pair, and keep it for the next."""
            for_next_pair.append(vector)
            return from_last_pair[len(for_next_pair) - 1]

        columns = _gather_pair(builder, field, listed, pair)
        for generation in range(generations):
            if generation == _DELAYED_GENERATION:
                columns = previous(columns)
            before = previous(columns)
            west_own_east = [builder.bitcast(_lagging(builder, before, columns, lag), ROWS) for lag in (2, 1, 0)]
            columns = builder.bitcast(next_cells(Circuit(builder), rule, west_own_east, are_rows=False), _WORDS)
        columns = _lagging(builder, previous(columns), columns, RIM - generations)
        address = builder.add(results, builder.mul(builder.sub(pair, I64(delay)), I64(VECTOR_BYTES)))
        builder.store(columns, builder.inttoptr(address, _WORDS.as_pointer()), align=WORD_BYTES)
        return [builder.add(pair, I64(1)), *for_next_pair]

    kept_vectors = [_WORDS(None)] * (generations + delay + 1)  # There is one for each call of `previous`.
    repeat(builder, builder.add(pairs, I64(delay)), [I64(0), *kept_vectors], step_pair)
    builder.ret_void()
    return str(builder.module)


def _lagging(builder: Builder, before: Value, present: Value, lag: int) -> Value:
    """Emit the vector that begins `lag` columns earlier than the present one, and so within the one before it."""
    return shuffle(builder, before, present, range(_COLUMNS - lag, 2 * _COLUMNS - lag))


def _gather_pair(builder: Builder, field: Value, listed: Value, pair: Value) -> Value:
    """Emit the vector of a pair of listed chunks, with their rims filled in from the strips above and below."""
    first_index = builder.shl(pair, I64(1))
    chunks = [load(builder, I32, listed, builder.add(first_index, I64(half))) for half in (0, 1)]
    offsets = [builder.mul(chunk, I64(CHUNK_BYTES)) for chunk in chunks]

    def in_strip(strips_down: int) -> Value:
        start = builder.add(field, I64(strips_down * STRIP_BYTES))
        pointers = [builder.inttoptr(builder.add(start, offset), CHUNK.as_pointer()) for offset in offsets]
        first, second = (builder.load(pointer, align=WORD_BYTES) for pointer in pointers)
        return shuffle(builder, first, second, range(_COLUMNS))

    strip_rows = _WORDS([STRIP_ROWS] * _COLUMNS)
    upper_rim = builder.lshr(in_strip(-1), strip_rows)
    own_rows = in_strip(0)
    lower_rim = builder.shl(in_strip(1), strip_rows)
    return builder.or_(own_rows, builder.or_(upper_rim, lower_rim))


def _emit_for_small_field(rule: LifeLike) -> str:
    """Return the code that steps some words in a row by one generation.

    It takes their address, an address for the results, and their length in bytes. It works in whole vectors, and reads
    one word further on both sides.
    """
    builder, (source, target, length) = new_function(3)

    def vector_at(start: Value, offset: Value) -> Value:
        return builder.inttoptr(builder.add(start, offset), ROWS.as_pointer())

    def step_vector(offset: Value) -> list[Value]:
        starts = [builder.add(source, I64(dx * WORD_BYTES)) for dx in (-1, 0, 1)]
        west_own_east = [builder.load(vector_at(start, offset), align=WORD_BYTES) for start in starts]
        later = next_cells(Circuit(builder), rule, west_own_east, are_rows=False)
        builder.store(later, vector_at(target, offset), align=WORD_BYTES)
        return [builder.add(offset, I64(VECTOR_BYTES))]

    vectors = builder.udiv(builder.add(length, I64(VECTOR_BYTES - 1)), I64(VECTOR_BYTES))
    repeat(builder, vectors, [I64(0)], step_vector)
    builder.ret_void()
    return str(builder.module)
