"""Unroll a short loop, and run one turn of any other as a sample."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import Choice, leaves, map_leaves
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.containers import List
from outlayer.analyser.engine.core import ABSENT, DEAD, Abstract, Ending, Run, Unknown, is_constant, unknown

Turn = Callable[[], Ending]
_SHORT_LOOP_LINES = 12
_SIGNS_OF_BUILDING = (".append(", ".add", ".extend(", "+= [", "](", "] = ", "setattr(", ".update(")


def for_(run: Run, node: ast.For) -> Ending:
    iterable = run.evaluate(node.iter)
    run.site = run.code, node.iter
    ending = each_turn(run, node.target, iterable, lambda: run.execute(node.body), _builds(run, node), node.body)
    return ending or run.execute(node.orelse)


def _builds(run: Run, node: ast.For) -> bool:
    """Whether it is a short loop that may build or pick layers by its variable, and so gains from being unrolled."""
    is_long = (node.end_lineno or 0) - node.lineno > _SHORT_LOOP_LINES
    if is_long or any(isinstance(statement, ast.For | ast.While) for statement in node.body):
        return False
    text = run.code.segment(node)
    goes_by_index = isinstance(node.target, ast.Name) and f"[{node.target.id}]" in text
    return goes_by_index or any(map(text.__contains__, _SIGNS_OF_BUILDING))


def while_(run: Run, node: ast.While) -> Ending:
    conditions, created_under = run.conditions, run.scope.created_under
    with _sampled(run, node.body):
        turns = node.body * 2 if run.thorough else node.body
        ending = None if run.condition(run.evaluate(node.test)) is False else run.execute(turns)
    run.conditions, run.scope.created_under = conditions, created_under
    return ending if ending in ("return", "raise") else None


def each_turn(
    run: Run, target: ast.expr, iterable: Value, turn: Turn, builds: bool, body: list[ast.stmt] | None = None
) -> Ending:
    """Run `turn` with the target bound to each element. The result says how the loop left its function, if it did."""
    elements, exact = _turns(run, iterable, builds, body)
    if run.thorough and not exact:  # a second turn shows what one turn hands to the next
        elements = elements * 2
    with _sampled(run, body or []) if not exact else nullcontext():
        for element in elements:
            ending = _run_turn(run, target, element, turn)
            if ending in ("break", "return", "raise"):
                return None if ending == "break" else ending
    return None


def _turns(run: Run, iterable: Value, builds: bool, body: list[ast.stmt] | None) -> tuple[list[Value], bool]:
    """The elements that are worth a turn, and whether those are all."""
    elements, exact = _elements(run, iterable)
    numbers = len(elements) > 1 and all(isinstance(element, int | float) for element in elements)
    # Numbers in any other loop are epochs or settings, and every turn pairs the same head and loss.
    is_short = builds or (body is not None and (body[-1].end_lineno or 0) - body[0].lineno < 2 * _SHORT_LOOP_LINES)
    copies_settings = len(elements) > limits.UNROLLED and is_short and _are_names(elements)
    most = limits.UNROLLED_NAMES if copies_settings else limits.UNROLLED
    if (numbers and not builds) or len(elements) > most or run.exhausted:
        return [unknown("loop")], False
    if (numbers and len(elements) > limits.UNROLLED_NUMBERS) or _needs_only_last(run, elements, builds):
        return elements[-1:], False
    return elements, exact


def are_alike(blocks: list[Value]) -> bool:
    """Whether they are all models of one class, as the blocks of a transformer are."""
    cls = getattr(blocks[0], "cls", None)
    return cls is not None and cls.is_model and all(getattr(block, "cls", None) is cls for block in blocks)


def _needs_only_last(run: Run, elements: list[Value], builds: bool) -> bool:
    return len(elements) > limits.ALIKE_BLOCKS and not builds and not run.thorough and are_alike(elements)


def _are_names(elements: list[Value]) -> bool:
    """Whether they are the keys or the items of a dict, as of settings."""
    keys = (each.values[0] if isinstance(each, List) and len(each.values) == 2 else each for each in elements)
    return all(isinstance(key, str | Choice) for key in keys)


@contextmanager
def _sampled(run: Run, body: list[ast.stmt]) -> Iterator[None]:
    """One turn stands for all, so the counters and flags that the body changes are forgotten."""
    names = run.scope.names
    for name in _assigned(body):
        if name in names and is_constant(names[name]):
            names[name] = unknown("loop")
    outer = run.sampled_loops
    run.sampled_loops = (*outer, object())
    try:
        yield
    finally:
        run.sampled_loops = outer


def _elements(run: Run, iterable: Value) -> tuple[list[Value], bool]:
    """Of a choice between iterables, each one's elements are absent on the others' paths."""
    iterable = run.current(iterable)
    if not isinstance(iterable, Choice):
        outcome: list[tuple[list[Value], bool]] = []
        if isinstance(iterable, Abstract) and iterable is not DEAD:
            run.explore(lambda: outcome.append(iterable.elements(run)))
        return outcome[0] if len(outcome) == 1 else Unknown().elements(run)
    outer, options = run.conditions, {}
    for run.conditions, leaf in leaves(iterable, outer):
        options[id(leaf)] = ([], True) if leaf is DEAD or leaf is None else _elements(run, leaf)
    run.conditions = outer
    longest = max(len(values) for values, _ in options.values())

    def at(position: int) -> Value:
        def pick(leaf: Value) -> Value:
            values = options.get(id(leaf), ([], True))[0]
            return values[position] if position < len(values) else ABSENT

        return map_leaves(iterable, pick)

    return [at(position) for position in range(min(longest, limits.UNROLLED + 1))], all(e for _, e in options.values())


def _run_turn(run: Run, target: ast.expr, element: Value, turn: Turn) -> Ending:
    conditions, created_under = run.conditions, run.scope.created_under
    try:
        if isinstance(element, Choice):
            present = run.condition(map_leaves(element, lambda leaf: leaf is not ABSENT))
            if present is False:
                return None
            if present is not True:
                run.conditions = present[0].assume(conditions, present[1])
                run.assign(target, map_leaves(element, lambda leaf: DEAD if leaf is ABSENT else leaf))
                turn()
                return None
        run.assign(target, element)
        return turn()
    finally:
        run.conditions, run.scope.created_under = conditions, created_under


def _assigned(body: list[ast.stmt]) -> Iterator[str]:
    for statement in body:
        if isinstance(statement, ast.AugAssign | ast.Assign):
            target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[0]
            if isinstance(target, ast.Name):
                yield target.id
        elif isinstance(statement, ast.If | ast.For | ast.While | ast.With | ast.Try):
            yield from _assigned(statement.body)
            yield from _assigned(getattr(statement, "orelse", []))
