"""Steps of a long row of 32-bit words, each a column of cells, compiled for each rule. The rim comes out wrong."""

from functools import lru_cache
from typing import Any

from llvmlite import ir

from hashlife.engine.steppers.logic import next_cells
from hashlife.jit import machine
from hashlife.jit.circuit import I32, I64, LANES, ROWS, Circuit, Value, load, new_function, repeat, shuffle
from hashlife.rules.life_like import LifeLike
from hashlife.soups.kernel.field import CHUNK, CHUNK_BYTES, RIM, STRIP_BYTES, STRIP_ROWS

VECTOR_BYTES = 8 * LANES
_COLUMNS = 2 * LANES
_WORDS = ir.VectorType(I32, _COLUMNS)


@lru_cache(maxsize=16)
def compile_sweeps(rule: LifeLike) -> dict[str, machine.Code]:
    """By their names in `FIELD`."""
    return {
        "sweep": machine.load(_emit_for_chunks, rule, RIM),
        "sweep_once": machine.load(_emit_for_chunks, rule, 1),
        "sweep_small": machine.load(_emit_for_row, rule),
    }


def _emit_for_chunks(rule: LifeLike, generations: int) -> str:
    """It takes the addresses of the field and the list, the number of pairs listed, and the address of the result.

    Each generation lags one column behind the last, so it needs only this vector and the one before, and all stay in
    registers. The result lags by the rim.
    """
    builder, (field, listed, pairs, target) = new_function(4)

    def lagging(before: Value, now: Value, columns: int) -> Value:
        return shuffle(builder, before, now, range(_COLUMNS - columns, 2 * _COLUMNS - columns))

    delayed = [2] * (generations > 2)  # From there on it works a pair behind, so that two chains of gates overlap.

    def step_pair(pair: Value, *befores: Value) -> list[Value]:
        chunks = (load(builder, I32, listed, builder.add(builder.shl(pair, I64(1)), I64(half))) for half in (0, 1))
        entries = [builder.mul(chunk, I64(CHUNK_BYTES)) for chunk in chunks]
        above, own, below = (_joined(builder, builder.add(field, I64(k * STRIP_BYTES)), entries) for k in (-1, 0, 1))
        rows, earlier, kept = _WORDS([STRIP_ROWS] * _COLUMNS), iter(befores), []
        now = builder.or_(own, builder.or_(builder.lshr(above, rows), builder.shl(below, rows)))

        def swapped(value: Value) -> Value:
            """For the one that the last pair left here."""
            kept.append(value)
            return next(earlier)

        for generation in range(generations):
            now = swapped(now) if generation in delayed else now
            before = swapped(now)
            lines = [builder.bitcast(lagging(before, now, columns), ROWS) for columns in (2, 1, 0)]
            now = builder.bitcast(next_cells(Circuit(builder), rule, lines, are_rows=False), _WORDS)
        place = builder.add(target, builder.mul(builder.sub(pair, I64(len(delayed))), I64(VECTOR_BYTES)))
        builder.store(
            lagging(swapped(now), now, RIM - generations), builder.inttoptr(place, _WORDS.as_pointer()), align=4
        )
        return [builder.add(pair, I64(1)), *kept]

    vectors = [_WORDS(None)] * (generations + len(delayed) + 1)
    repeat(builder, builder.add(pairs, I64(len(delayed))), [I64(0), *vectors], step_pair)
    builder.ret_void()
    return str(builder.module)


def _joined(builder: Any, field: Value, offsets: list[Value]) -> Value:
    first, second = (
        builder.load(builder.inttoptr(builder.add(field, at), CHUNK.as_pointer()), align=4) for at in offsets
    )
    return shuffle(builder, first, second, range(_COLUMNS))


def _emit_for_row(rule: LifeLike) -> str:
    """One generation. It takes the addresses of the words and of the result, and their length in bytes.

    Work goes by whole vectors, and reads one word further on both sides.
    """
    builder, (source, target, length) = new_function(3)

    def vector_at(base: Value, offset: Value) -> Value:
        return builder.inttoptr(builder.add(base, offset), ir.PointerType(ROWS))

    def step_vector(offset: Value) -> list[Value]:
        def line(columns_on: int) -> Value:
            return builder.load(vector_at(builder.add(source, I64(4 * columns_on)), offset), align=4)

        builder.store(
            next_cells(Circuit(builder), rule, [line(k) for k in (-1, 0, 1)], are_rows=False),
            vector_at(target, offset),
            align=4,
        )
        return [builder.add(offset, I64(VECTOR_BYTES))]

    repeat(builder, builder.udiv(builder.add(length, I64(VECTOR_BYTES - 1)), I64(VECTOR_BYTES)), [I64(0)], step_vector)
    builder.ret_void()
    return str(builder.module)
