"""Streams of ships that pass each other without touching are moved, not stepped. Read `proof.py` first.

account   the shortcut's kernel, and when it is worth asking
proof     whether a node holds only bands that cannot touch
probe     what one block does in one period, lane by lane
move      the result of a node for which the proof holds
lanes     the terms, and the scratch space that the others share
"""
