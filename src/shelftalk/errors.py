"""The one error and the one warning that shelftalk raises on purpose."""

import warnings


class ShelftalkError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class ShelftalkWarning(UserWarning):
    """Work went on, but not quite as asked. The message says what was done instead."""


def warn(message: str) -> None:
    warnings.warn(message, ShelftalkWarning, stacklevel=2)
