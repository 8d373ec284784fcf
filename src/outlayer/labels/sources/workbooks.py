"""Copy a spreadsheet as CSV, so that it is read like any other table."""

import csv
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from outlayer.errors import OutlayerError
from outlayer.labels.sources.layout import LONGEST_TITLE
from outlayer.labels.sources.rows import fold
from outlayer.labels.sources.table import Origin
from outlayer.labels.wording import quoted


def export_sheet(workbook: Path, copy: Path, wanted: Sequence[str]) -> tuple[Origin, list[str]]:
    """Write the fullest of the sheets that name the target as CSV. A sheet that describes the columns names it too."""
    try:
        with workbook.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
            sheets = [sheet for sheet in every if sheet.height]
    except CalamineError as error:
        raise OutlayerError(f"is not a workbook that can be read ({error}). If it is an archive, unpack it.") from error
    if not sheets:
        raise OutlayerError("is empty.")
    names = {fold(name) for given in wanted for name in (given, *given.split(","))}
    sheet = max(sheets, key=lambda sheet: (len(names & _headings(sheet)), sheet.height * sheet.width))
    with copy.open("w", encoding="utf-8", newline="") as target:
        csv.writer(target).writerows(map(_cell_text, row) for row in sheet.to_python())
    top, left = sheet.start or (0, 0)
    notes = [f"Read the sheet {quoted([sheet.name])}, one of {len(sheets)}."] if len(sheets) > 1 else []
    return Origin("workbook", sheet=sheet.name, top=top, left=left), notes


def _headings(sheet: CalamineSheet) -> set[str]:
    """Every text that is high enough on the sheet to name a column."""
    return {fold(cell) for row in islice(sheet.iter_rows(), LONGEST_TITLE) for cell in row if isinstance(cell, str)}


def _cell_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
