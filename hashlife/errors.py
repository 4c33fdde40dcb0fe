"""The errors, which the codecs raise too. Importing them loads nothing else."""

from hashlife_rle.errors import *  # noqa: F403
