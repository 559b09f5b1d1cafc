"""What the store raises. No message holds a password or a user's text."""

from shelftalk.errors import ShelftalkError


class Missing(ShelftalkError):
    def __init__(self) -> None:
        super().__init__("There is no such conversation. It may have been deleted or have expired.")


class Conflict(ShelftalkError):
    def __init__(self) -> None:
        super().__init__("Another message reached this conversation first. Send this one again.")


class Unavailable(ShelftalkError):
    """The database cannot be used now. A write that raised this may still have been made."""


def not_a_database(file: object) -> ShelftalkError:
    return ShelftalkError(f"{file} is not a SQLite database. Give --db the path of a new file.")
