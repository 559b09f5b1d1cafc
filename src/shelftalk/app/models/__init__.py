"""Trained methods on disk: the folder that `train` writes, and the cache of such folders."""
