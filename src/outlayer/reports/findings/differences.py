"""The differences between two lists of lines, in linear time. difflib takes minutes on a notebook's JSON."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher


class LineMatcher(SequenceMatcher[str]):
    """After each difference, it goes on from the nearest two lines that are equal."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new, blocks = self._old, self._new, []
        i, j = self._next_equal(0, 0)
        while i < len(old):
            size = 1
            while i + size < len(old) and j + size < len(new) and old[i + size] == new[j + size]:
                size += 1
            blocks.append(Match(i, j, size))
            i, j = self._next_equal(i + size, j + size)
        return [*blocks, Match(len(old), len(new), 0)]

    def _next_equal(self, i: int, j: int) -> tuple[int, int]:
        """The ends of both, if there are no equal lines left."""
        old, new = self._old, self._new
        seen_old: dict[str, int] = {}
        seen_new: dict[str, int] = {}
        for step in range(max(len(old) - i, len(new) - j)):
            pairs = []
            if i + step < len(old):
                seen_old.setdefault(line := old[i + step], i + step)
                pairs += [(i + step, seen_new[line])] if line in seen_new else []
            if j + step < len(new):
                seen_new.setdefault(line := new[j + step], j + step)
                pairs += [(seen_old[line], j + step)] if line in seen_old else []
            if pairs:
                return min(pairs, key=sum)
        return len(old), len(new)


def unified_diff(old: Sequence[str], new: Sequence[str], name: str, line_end: str = "") -> Iterator[str]:
    """`line_end` is for the headers. The other lines keep the ends that they have."""
    for number, hunk in enumerate(LineMatcher(old, new).get_grouped_opcodes()):
        if not number:
            yield from (f"--- {name}{line_end}", f"+++ {name}{line_end}")
        yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@{line_end}"
        for kind, start, end, new_start, new_end in hunk:
            yield from ((" " if kind == "equal" else "-") + line for line in old[start:end])
            if kind != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
