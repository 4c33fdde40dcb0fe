"""These are the errors that hashlife raises, which it shares with the codecs. Importing them loads nothing else."""

from hashlife_rle.errors import *  # noqa: F403
