"""This package is Hashlife itself. Read `walk.py` first.

memos      what is remembered of one rule from step to step
descent    one step: its root, its slices of work, and making room
team       several threads on one step
worker     the memory that one thread needs
walk       the kernel that does the recursion
frames     where a thread's walk stands
windows    how nodes are cut and joined
claims     how threads come to do different work
shortcut   how the walk asks for a result without recursion
"""
