"""The viewer is a page on this computer that shows what the real engine computes."""
