"""Tell lists of tags from class names of several words, and from numbers with a decimal comma."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

from outlayer.labels.evidence import BRACKETS
from outlayer.labels.meaning.names import spaced
from outlayer.labels.meaning.numbers import kind_of_quantity
from outlayer.labels.notation import CURRENCIES, Marks, is_numeral

# Python and DuckDB read this alike.
ITEM = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,\[\](){}]+)"""
LIST = re.compile(r"\[.*\]|\(.*\)|\{[^:]*\}", re.DOTALL)
INTERVAL = r"\([-0-9.e]+, ?[-0-9.e]+\]|\[[-0-9.e]+, ?[-0-9.e]+\)"  # a class name such as (10, 20]
DEBIT = rf"\((?:[{CURRENCIES}] *[0-9][0-9.,]*|[0-9][0-9.,]* ?[{CURRENCIES}%]|[0-9]+(?:,[0-9]{{3}})*\.[0-9]+)\)"
BRACKETED_VALUE = re.compile(f"{INTERVAL}|{DEBIT}")
ID_LIST = re.compile(r"(0|[1-9][0-9]*)(, ?(0|[1-9][0-9]*))*")
JOINING_WORDS = frozenset({"an", "and", "the", "of", "to", "is", "in", "or", "not", "with", "for"})


class Tagging(NamedTuple):
    separator: str
    certain: bool


class TagLists:
    """The different texts of a column, split at a separator."""

    def __init__(self, lists: list[list[str]]) -> None:
        self.all = lists
        self.several = [tags for tags in lists if len(tags) > 1]
        self.alone = {tags[0] for tags in lists if len(tags) == 1}
        self.later = {tag for tags in self.several for tag in tags[1:]}
        self.moving = self.later & {tags[0] for tags in self.several}  # first in one list, and later in another
        self.vary_in_length = len(set(map(len, lists))) > 1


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
    if all(map(LIST.fullmatch, texts)) and not all(map(BRACKETED_VALUE.fullmatch, texts)):
        return Tagging(BRACKETS, certain=True)
    present = [mark for mark in "|;, " if any(mark in text for text in texts)]
    if expected or not present:
        return Tagging(present[0], certain=True) if present else None
    if present[0] in ", " and sum(rows for text, rows in texts.items() if is_numeral(text)) > texts.total() / 2:
        return _id_lists(texts, present[0])
    if kind_of_quantity(texts):  # the comma of "Rs. 1,200" does not separate tags
        return None
    for separator in present:
        lists = TagLists([split_tags(text, separator) for text in texts])
        if tagging := _by_spaces(lists, texts.total()) if separator == " " else _by_mark(lists, separator):
            return tagging
    return None


def _id_lists(texts: Counter[str], separator: str) -> Tagging | None:
    """Tell lists of ids from numbers with a decimal or a thousands mark."""
    numerals = [text for text in texts if is_numeral(text)]
    with_commas = (text.replace(separator, ",").replace(", ", ",").replace(",,", ",") for text in numerals)
    lists = {text: split_tags(text, separator) for text in numerals}
    several = {text: tags for text, tags in lists.items() if len(tags) > 1}
    if not all(map(ID_LIST.fullmatch, with_commas)) or len(Marks(".", separator).parse(several)) == len(several):
        return None
    if separator == " " or any(len(tags) > 2 or " " in text for text, tags in several.items()):
        return Tagging(separator, certain=True)
    mostly_single = sum(texts[text] for text in several) < texts.total() / 2
    return Tagging(separator, certain=False) if _are_id_pairs(TagLists(list(lists.values())), mostly_single) else None


def _are_id_pairs(lists: TagLists, mostly_single: bool) -> bool:
    """4,27 is two ids if both also occur elsewhere, and nothing like 5,5 or 15,05 does."""
    firsts, seconds = {tags[0] for tags in lists.all}, {second for _, second in lists.several}
    if any(first == second for first, second in lists.several) or len(seconds) < 2:
        return False
    rising = all((len(first), first) < (len(second), second) for first, second in lists.several)
    return len(seconds - firsts) <= max(rising, len(seconds) / 5) and (rising or mostly_single)


def _by_mark(lists: TagLists, separator: str) -> Tagging | None:
    """Tags turn up in several combinations. The parts of "Portland, OR" or "tench, Tinca tinca" do not."""
    several, uses = lists.several, Counter(tag for tags in lists.all for tag in set(tags))
    needed = 1 if separator == "|" else 2
    recombined = sum(sum(uses[tag] > 1 for tag in tags) >= needed for tags in several)
    moving = lists.moving | (lists.alone & lists.later)
    # Where lists are the exception, as "Korea, Rep." is among countries, their tags must also stand alone.
    with_a_lone_tag = sum(not lists.alone.isdisjoint(tags) for tags in several)
    if len(several) < len(lists.all) / 5 and with_a_lone_tag < len(several) / 2:
        return None
    if several and recombined >= len(several) / 2 and (moving or lists.vary_in_length) and not _is_prose(uses):
        return Tagging(separator, certain=bool(moving))
    return None


def _by_spaces(lists: TagLists, rows: int) -> Tagging | None:
    """Tags also stand alone, or make more combinations than there are words. The words of names do neither."""
    kinds, several, uses = len(lists.all), lists.several, Counter(chain.from_iterable(lists.all))
    if sum(uses[word] for word in JOINING_WORDS) > len(several) / 5 or _is_prose(uses):
        return None
    certain = kinds > 2 * len(uses)
    mostly_unique = lists.vary_in_length and kinds > max(50, rows / 2)
    if mostly_unique and uses.total() > 3 * len(uses) and len(lists.moving) > 10 and _are_lower_case(uses):
        return Tagging(" ", certain)
    combine = (lists.vary_in_length or len(lists.moving) > 1) and kinds > max(1.2 * len(uses), len(uses) + 1)
    stand_alone = sum(map(lists.alone.issuperset, several)) >= len(several) / 2
    return Tagging(" ", certain) if (combine or stand_alone) and (certain or not _are_respelt(lists, uses)) else None


def _are_lower_case(words: Collection[str]) -> bool:
    return all(word == word.lower() for word in words)


def _are_respelt(lists: TagLists, words: Collection[str]) -> bool:
    """Whether the texts are names in two spellings: "sea green" beside "sea-green", or "Medium rare" beside "Rare"."""
    compounds = {spaced(word).lower() for word in lists.alone}
    hyphenated = any(" ".join(tags).lower() in compounds for tags in lists.several)
    return hyphenated or len(set(map(str.lower, words))) < len(words)


def _is_prose(uses: Counter[str]) -> bool:
    return sum(tag.count(" ") > 5 or tag.endswith((".", "!", "?")) for tag in uses) > max(2, len(uses) / 10)
