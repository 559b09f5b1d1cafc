"""KGSF: a graph of entities and a graph of words, aligned and fused by a gate."""
