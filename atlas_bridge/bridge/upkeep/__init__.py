"""Keeping the graph true: `prune`, `forget` and `rename`."""
