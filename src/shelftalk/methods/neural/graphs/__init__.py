"""Graphs of entities and of words, finding their nodes in dialogue, and layers over them."""
