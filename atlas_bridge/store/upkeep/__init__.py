"""Retiring, pruning, forgetting and renaming what is stored."""
