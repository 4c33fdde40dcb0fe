"""The viewer: a page on this computer that shows what the real engine computes."""
