"""Data files and pandas tables, with what the code does to their columns."""

from dataclasses import dataclass, field
from typing import Any

from outlayer.analyser.engine import Call, List, Run, Slice, Unknown, Value, is_constant, leaves, map_leaves
from outlayer.analyser.libraries.core.arrays import INDEXERS, Array
from outlayer.analyser.libraries.core.idioms import index_parts, is_whole_slice
from outlayer.analyser.libraries.core.registry import library

_NOT_COLUMNS = frozenset("shape T columns index size ndim dtype dtypes".split())
_DROPPING = ("drop", "dropna", "sample", "reset_index")
_SAME_KIND_OF_CELLS = frozenset(
    "fillna ffill bfill interpolate replace rename clip query head tail drop_duplicates sort_values sort_index".split()
)
_NEW_CELLS = frozenset("assign apply applymap merge join append set_index reindex select_dtypes".split())


@dataclass(eq=False, repr=False, kw_only=True)
class Frame(Array):
    columns: dict[str, Value] = field(default_factory=dict)  # those that the code has read or set
    is_grid: bool = False  # it has two axes, and one value in each of the other columns' cells

    def copy(self, **changes: Any) -> Array:
        columns = {name: map_leaves(column, _copy_of) for name, column in self.columns.items()}
        return super().copy(**{"columns": columns} | changes)

    def __copy__(self) -> Array:
        return self.copy()

    def subset(self) -> Array:
        return self.copy(columns={name: map_leaves(column, _subset_of) for name, column in self.columns.items()})

    def forget(self) -> None:
        for column in self._known_columns():
            if isinstance(column, Array) and not column.raw:  # a variable may hold a view of it
                column.forget()
        self._become(self._without_names().copy(raw=False))

    def attribute(self, run: Run, name: str) -> Value:
        if name in _NOT_COLUMNS:
            return Unknown()
        return self if name in (*INDEXERS, "values") else self._column(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name == "columns":
            self._become(self._without_names())
            self.is_grid &= isinstance(value, List)  # names on several levels would pick several columns
        elif name != "index":
            self.set_item(run, name, value)

    def item(self, run: Run, index: Value) -> Value:
        index = run.definite(index)
        if isinstance(index, str):
            return self._column(run, index)
        if names := _names_in(index):
            return self._without_names(names).copy(shape=(None, len(names)) if self.is_grid else None, base=self)
        match index_parts(index):
            case [rows, str() as name]:
                column = run.definite(self._column(run, name))
                return column if is_whole_slice(rows) else run.item(column, rows)
            case [Slice(), int()]:
                rest = self._without_names()
                return Array(shape=(None,) if rest.is_grid else None, raw=rest.raw, site=self.site, base=self)
            case [Slice() as rows, List() as picked] if rows.is_whole and _names_in(picked):
                return self.item(run, picked)
            case [Slice(), Slice()]:
                return self._without_names().copy(base=self)
            case [Slice()]:
                return self.subset().copy(base=self)
            case [Array()]:  # a mask, or row numbers
                return self.subset().copy(shape=None, base=self)
        return Frame(raw=self._without_names().raw, base=self)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        index = run.definite(index)
        self.shape = None
        if isinstance(index, str):
            column = run.written(self._column(run, index), map_leaves(value, _copy_of))
            self.columns = self.columns | {index: column}
            return self
        are_cells = self.is_grid and all(_is_cells(leaf) for _, leaf in leaves(value, run.conditions))
        last = (index_parts(index) or [index])[-1]
        if names := [last] if isinstance(last, str) else _names_in(last):
            self.columns = self.columns | {name: Array(shape=(None,) if are_cells else None) for name in names}
        else:
            self.forget()
            self.is_grid &= are_cells
        return self

    def invoke(self, name: str, call: Call) -> Value:
        if name == "pop":
            self.shape = None
            return self.item(call.run, call.arg(0))
        if name in _DROPPING:
            drops_rows = name == "drop" and "columns" not in call.keywords
            drops_rows &= call.arg(1, "axis", default=0) not in (1, "columns")
            result = (self.subset() if drops_rows else self).copy(shape=None)
        elif name in _SAME_KIND_OF_CELLS:
            result = self._without_names().copy(raw=False)
        elif name in _NEW_CELLS:
            result = Frame()
        elif name in ("insert", "update"):
            self.forget()
            self.is_grid = False
            return None
        else:
            return super().invoke(name, call)
        in_place = call.arg(None, "inplace", default=False)
        if in_place is True:
            self._become(result)
        elif in_place is not False:
            self.forget()
        return result

    def _column(self, run: Run, name: str) -> Value:
        """The same object each time, so that a write to it is remembered."""
        if name not in self.columns:
            column = Array(shape=(None,), raw=self.raw, site=self.site) if self.is_grid else Array(raw=self.raw)
            self.columns = self.columns | {name: column}
        return run.current(self.columns[name])

    def _known_columns(self, names: list[str] | None = None) -> list[Value]:
        picked = (column for name, column in self.columns.items() if names is None or name in names)
        return [leaf for column in picked for _, leaf in leaves(column, {})]

    def _without_names(self, names: list[str] | None = None) -> Frame:
        """What holds for all of these columns, or for any column."""
        columns = self._known_columns(names)
        raw = self.raw and all(isinstance(column, Array) and column.raw for column in columns)
        return Frame(raw=raw, is_grid=self.is_grid and all(map(_is_cells, columns)), site=self.site)


@library.function("pandas", "read_csv read_table read_excel read_parquet read_json")
@library.function("numpy", "load loadtxt genfromtxt")
def data_file(call: Call) -> Value:
    if "converters" in call.keywords:
        return Frame()
    is_text = call.name not in ("load", "read_parquet", "read_json")  # the others can hold an array in a cell
    is_nested = isinstance(call.raw(None, "header"), List) or call.open or call.raw(None, "sheet_name") is None
    return Frame(raw=True, is_grid=is_text and not is_nested, site=call.site)


@library.function("pandas", "DataFrame concat merge read_pickle read_sql read_sql_query read_hdf read_feather")
def new_frame(call: Call) -> Value:
    return Frame()


def _names_in(index: Value) -> list[str]:
    """Those of a list of columns, if all are known."""
    if not isinstance(index, List) or index.is_tuple or not index.exact:
        return []
    names = [name for name in index.values if isinstance(name, str)]
    return names if len(names) == len(index.values) else []


def _is_cells(value: Value) -> bool:
    """Whether it puts one value in each cell of the columns that it is stored in."""
    return is_constant(value) or (isinstance(value, Array) and value.encoding not in ("one-hot", "multi-hot"))


def _copy_of(column: Value) -> Value:
    return column.copy() if isinstance(column, Array) else column


def _subset_of(column: Value) -> Value:
    return column.subset() if isinstance(column, Array) else Unknown()
