"""Tell lists of tags from class names of several words, and from numbers with a decimal comma."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from outlayer.labels.evidence import BRACKETS
from outlayer.labels.meaning.names import spaced
from outlayer.labels.meaning.numbers import dressed_as
from outlayer.labels.notation import CURRENCIES, Marks, is_numeral

# Python and DuckDB read this alike.
ITEM = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,\[\](){}]+)"""
LIST = re.compile(r"\[.*\]|\(.*\)|\{[^:]*\}", re.DOTALL)
DEBIT = re.compile(
    rf"\((?:[{CURRENCIES}] *[0-9][0-9.,]*|[0-9][0-9.,]* ?[{CURRENCIES}%]|[0-9]+(?:,[0-9]{{3}})*\.[0-9]+)\)"
)
ID_LIST = re.compile(r"(0|[1-9][0-9]*)(, ?(0|[1-9][0-9]*))*")
JOINING_WORDS = frozenset({"a", "an", "and", "the", "of", "to", "is", "in", "or", "not", "with", "for", "&", "-"})


class Tagging(NamedTuple):
    separator: str
    certain: bool


def split_tags(text: str, separator: str) -> list[str]:
    if separator == BRACKETS:
        return [unquote(item) for item in re.findall(ITEM, text)]
    return [tag for part in text.split(separator) if (tag := part.strip())]


def unquote(item: str) -> str:
    """One item of a JSON or Python list."""
    if len(item) < 2 or item[0] not in "'\"" or item[-1] != item[0]:
        return item
    escapes = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")
    return escapes.sub(_unescape, item[1:-1]).strip()


def _unescape(escape: re.Match[str]) -> str:
    if len(escape[0]) > 2:
        return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", "replace")
    return {"n": "\n", "t": "\t", "r": "\r"}.get(escape[0][1], escape[0][1])


def find_tagging(texts: Counter[str], expected: bool = False) -> Tagging | None:
    """How the texts list their tags, if they do. With `expected`, any separator that occurs is enough."""
    if not texts:
        return None
    if all(map(LIST.fullmatch, texts)) and not all(_is_interval(text) or DEBIT.fullmatch(text) for text in texts):
        return Tagging(BRACKETS, certain=True)
    present = [mark for mark in "|;, " if any(mark in text for text in texts)]
    if expected or not present:
        return Tagging(present[0], certain=True) if present else None
    if present[0] in ", " and sum(rows for text, rows in texts.items() if is_numeral(text)) > texts.total() / 2:
        return _id_lists(texts, present[0])
    if dressed_as(texts):  # the comma of "Rs. 1,200" parts no tags
        return None
    for separator in present:
        lists = [split_tags(text, separator) for text in texts]
        if tagging := _by_spaces(lists, texts.total()) if separator == " " else _by_mark(lists, separator):
            return tagging
    return None


def _is_interval(text: str) -> bool:
    """A band such as (10, 20], which is a class name."""
    return re.fullmatch(r"\([-0-9.e]+, ?[-0-9.e]+\]|\[[-0-9.e]+, ?[-0-9.e]+\)", text) is not None


def _id_lists(texts: Counter[str], separator: str) -> Tagging | None:
    """4,27 is two ids if both also occur elsewhere, and nothing like 5,5 or 15,05 does."""
    numerals = [text for text in texts if is_numeral(text)]
    if not all(
        ID_LIST.fullmatch(text.replace(separator, ",").replace(", ", ",").replace(",,", ",")) for text in numerals
    ):
        return None
    lists = {text: split_tags(text, separator) for text in numerals}
    several = {text: tags for text, tags in lists.items() if len(tags) > 1}
    if not several or len(Marks(".", separator).parse(several)) == len(several):
        return None
    if separator == " " or any(len(tags) > 2 or " " in text for text, tags in several.items()):
        return Tagging(separator, certain=True)
    firsts, seconds = {tags[0] for tags in lists.values()}, {tags[1] for tags in several.values()}
    rising = all((len(first), first) < (len(second), second) for first, second in several.values())
    mostly_single = sum(texts[text] for text in several) < texts.total() / 2
    if any(first == second for first, second in several.values()) or len(seconds) < 2:
        return None
    closed = len(seconds - firsts) <= max(rising, len(seconds) / 5)
    return Tagging(separator, certain=False) if closed and (rising or mostly_single) else None


def _by_mark(lists: Collection[list[str]], separator: str) -> Tagging | None:
    """Tags turn up in other company, which the parts of "Portland, OR" or "tench, Tinca tinca" do not."""
    uses = Counter(tag for tags in lists for tag in set(tags))
    several = [tags for tags in lists if len(tags) > 1]
    needed = 1 if separator == "|" else 2
    mixed = sum(sum(uses[tag] > 1 for tag in tags) >= needed for tags in several)
    moves = {tags[0] for tags in lists if tags} & {tag for tags in several for tag in tags[1:]}
    varied = len({len(tags) for tags in lists}) > 1
    # Where lists are the exception, as "Korea, Rep." is among countries, their tags must also stand alone.
    alone = {tags[0] for tags in lists if len(tags) == 1}
    if len(several) < len(lists) / 5 and sum(not alone.isdisjoint(tags) for tags in several) < len(several) / 2:
        return None
    if several and mixed >= len(several) / 2 and (moves or varied) and not _is_prose(uses):
        return Tagging(separator, certain=bool(moves))
    return None


def _by_spaces(lists: Collection[list[str]], rows: int) -> Tagging | None:
    """Tags also stand alone, or make more combinations than there are words. The words of names do neither."""
    uses = Counter(tag for tags in lists for tag in tags)
    several = [tags for tags in lists if len(tags) > 1]
    alone = {tags[0] for tags in lists if len(tags) == 1}
    if sum(uses[word] for word in JOINING_WORDS if len(word) > 1) > len(several) / 5 or _is_prose(uses):
        return None
    varied = len({len(tags) for tags in lists}) > 1
    moves = {tags[0] for tags in several} & {tag for tags in several for tag in tags[1:]}
    combines = (varied or len(moves) > 1) and len(lists) > max(1.2 * len(uses), len(uses) + 1)
    stands_alone = sum(alone.issuperset(tags) for tags in several) >= len(several) / 2
    open_ended = varied and len(lists) > max(50, rows / 2) and uses.total() > 3 * len(uses) and len(moves) > 10
    certain = len(lists) > 2 * len(uses)
    compounds = {spaced(word).lower() for word in alone}
    respelt = any(" ".join(tags).lower() in compounds for tags in several)  # "sea green" beside "sea-green"
    respelt |= len(set(map(str.lower, uses))) < len(uses)  # "Medium rare" beside "Rare"
    if open_ended and all(tag == tag.lower() for tag in uses):
        return Tagging(" ", certain)
    return Tagging(" ", certain) if (combines or stands_alone) and (certain or not respelt) else None


def _is_prose(uses: Counter[str]) -> bool:
    return sum(tag.count(" ") > 5 or tag.endswith((".", "!", "?")) for tag in uses) > max(2, len(uses) / 10)
