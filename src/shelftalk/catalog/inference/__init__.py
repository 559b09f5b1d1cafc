"""Deciding what each column of a table holds, and how to read and name it."""

from shelftalk.catalog.inference.infer import infer_layout

__all__ = ["infer_layout"]
