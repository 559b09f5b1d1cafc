"""Reports of runs. A module per protocol builds a document, and one per format renders it."""

from shelftalk.evaluation.report.assembly import build_document, renderer_for

__all__ = ["build_document", "renderer_for"]
