"""Examples taken from the pages under docs/, so that the tests run what readers see."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)


def magnitude_rules():
    (block,) = (block for block in code_blocks("tasks.md", "yaml") if "magnitude:" in block)
    return block
