"""The shares of the memory cap add up to no more than the cap, and what is dropped for room is the least needed."""

from types import SimpleNamespace

from hashlife.engine.shares import MemoryShares, Shelf
from hashlife.engine.tuning import Tuning


def shelf(**sizes):
    return Shelf({name: SimpleNamespace(nbytes=size) for name, size in sizes.items()})


def test_a_store_gets_what_the_rest_leave_less_some_room_for_the_result():
    shares = MemoryShares(1700, Tuning(), shelf(other_rule=200), shelf())
    assert shares.for_store(fixed_bytes=100, varying_bytes=50) == 1700 - 100 - 50 - 200 - 1600 // 16


def test_memos_are_counted_once_whether_they_are_idle_or_in_use():
    idle = shelf(first=100, second=200)
    shares = MemoryShares(1000, Tuning(), idle, shelf())
    assert shares.spare_beside(idle["first"]) == 700
    assert shares.spare_beside(idle.pop("first")) == 700


def test_a_new_board_pushes_out_boards_before_memos_and_the_oldest_first():
    memos = shelf(old=300, new=300)
    boards = shelf(board=300)
    shares = MemoryShares(1000, Tuning(), memos, boards)
    shares.make_room_for_board(100)
    assert list(boards) == ["board"]
    shares.make_room_for_board(400)
    assert not boards
    assert list(memos) == ["old", "new"]
    shares.make_room_for_board(500)
    assert list(memos) == ["new"]


def test_a_small_board_stays_beside_hashlife_and_a_large_one_goes():
    small = shelf(board=200)
    assert MemoryShares(1000, Tuning(), shelf(), small).beside_boards().cap == 800
    assert small
    large = shelf(board=300)
    assert MemoryShares(1000, Tuning(), shelf(), large).beside_boards().cap == 1000
    assert not large
