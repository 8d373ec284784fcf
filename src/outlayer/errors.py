"""Errors that are the user's to mend, and so are shown without a traceback."""

from collections.abc import Iterable


class OutlayerError(ValueError):
    """Bad input. The message names the option or line, and says what to do."""


class UnreadableError(OutlayerError):
    """A file that cannot be read. Lint reports it and goes on."""

    case = "default"  # of the rule's wording

    def __init__(self, reason: str, line: int = 1, column: int = 1) -> None:
        super().__init__(reason)
        self.line = line
        self.column = column


class SkippedError(UnreadableError):
    """A file that holds nothing for lint to read. Only a user who named it is told why."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest choice; empty if none is near."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
