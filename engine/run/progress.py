"""How a build tells its caller what it is doing."""


class Progress:
    """Says nothing. The command line overrides it."""

    def say(self, message: str) -> None:
        """One line of the log."""

    def working(self, running: list[str], done: int, total: int) -> None:
        """Called several times a second while nodes run, and with nothing running at the end."""

    def checkpoint(self) -> None:
        """Called between the other steps of a build. Raising from either cancels it."""
