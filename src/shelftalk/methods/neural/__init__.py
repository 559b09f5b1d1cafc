"""The trained models of the ReDial re-evaluation, over one trainer."""

from shelftalk.errors import needs_extra

with needs_extra("neural"):
    import safetensors  # noqa: F401
    import torch  # noqa: F401
