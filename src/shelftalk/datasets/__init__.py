"""Ready-made data, one module per data set."""

from shelftalk.datasets.starter import starter_catalog

__all__ = ["starter_catalog"]
