"""The direct steppers remember nothing, which suits patterns in which nothing repeats.

board       a box of tiles, for a soup on the plane or a whole bounded grid
sheet       one of a board's two arrays of tiles
passes      the kernels of a board
"""
