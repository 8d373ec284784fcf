"""What the Keras and PyTorch programs share: their settings, and how a call is laid out."""

from dataclasses import dataclass

WIDTH = 79
HIDDEN = 64
LEARNING_RATE = 0.003
EPOCHS = 40
BATCH = 32
BODY_COMMENT = "# A placeholder: put your own layers here."


@dataclass(frozen=True, slots=True)
class Conversion:
    """From a label file's own values to `labels`, and from the predictions back."""

    lines: list[str]
    back: str = ""
    definition: str = ""
    drops_rows: bool = False  # then the lines also make `labelled`


def call(opening: str, arguments: list[str], closing: str = ")", *, indent: int = 0, spread: bool = False) -> str:
    """On one line if it fits, and otherwise with an argument on each. An argument may be a comment."""
    line = f"{opening}{', '.join(arguments)}{closing}"
    if not spread and indent + len(line) <= WIDTH:
        return line
    lines = [argument if argument.startswith("#") else f"{argument}," for argument in arguments]
    body = "".join(f"\n{line}" for line in lines).replace("\n", "\n    ")
    return f"{opening}{body}\n{closing}"


def collection(opening: str, items: list[str], closing: str, *, indent: int = 0, comma: bool = True) -> str:
    """On one line if it fits, and otherwise with as many items on each as will go."""
    line = f"{opening}{', '.join(items)}{closing}"
    if indent + len(line) <= WIDTH:
        return line
    lines = ["   "]
    for item in items:
        if lines[-1].strip() and indent + len(f"{lines[-1]} {item},") > WIDTH:
            lines.append("   ")
        lines[-1] += f" {item}{',' * comma}"
    return "\n".join([opening, *lines, closing])


def literal(text: str) -> str:
    """The user's text as a Python string, in double quotes where that needs no escape.

    It is ASCII, so that the snippet stays whole in whatever encoding a shell saves it.
    """
    written = ascii(text)
    return written if '"' in text else f'"{written[1:-1]}"'


def keywords(settings: dict[str, bool]) -> list[str]:
    return [f"{name}={value}" for name, value in settings.items()]
