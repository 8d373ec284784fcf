"""Run one file: its top level as a script, and then whatever nobody called."""

import ast
import math
from collections import Counter, deque
from collections.abc import Callable
from functools import cache, partial

from outlayer.analyser.engine import (
    ABSENT,
    Call,
    Choice,
    Class,
    Code,
    Conditions,
    Function,
    Globals,
    Instance,
    List,
    Site,
    Unknown,
    Value,
    is_model,
    limits,
    span_of,
    test,
    unknown,
)
from outlayer.analyser.leads import Leads
from outlayer.analyser.libraries import (
    LIGHTNING_STEPS,
    NEVER_APPLIED,
    OUT_OF_STEPS,
    Analysis,
    GuardedPairing,
    build_as_configured,
)
from outlayer.analyser.libraries.core.tensors import as_tensor
from outlayer.analyser.relevance import Relevance, is_unit_test, starts_training
from outlayer.records import Pairing

Definition = Function | Class
_RUNS_PER_DEFINITION = 6
_SETTING_UP = ("setup", "build", "create", "compile")
_CALLING_OTHERS = ("fit", "train", "run", "main")


class Program:
    def __init__(self, run: Analysis, relevance: Relevance, path: str, pieces: list[Code]) -> None:
        self.run = run
        text = "\n".join(dict.fromkeys(code.text for code in pieces))
        unit_test = path if is_unit_test(path, text) else None
        self.losses = Leads(run, relevance, relevance.may_train, unit_test)
        self.leads = self.losses if unit_test else Leads(run, relevance, relevance.may_train_or_predict)
        self.may_train = starts_training(text) or relevance.may_train(text)
        run.may_lead_to_loss = self._may_lead_to_loss
        run.may_train = cache(relevance.may_need_to_run)
        self.pieces = pieces
        self.scope = run.modules[path] = Globals(path, "__main__")
        self.scope.is_loaded = True
        self.uncalled: set[Definition] = set()  # those that only this class has called

    def pairings(self) -> list[GuardedPairing]:
        run = self.run
        for code in self.pieces:
            for statement in code.body:
                self._attempt((code, statement), partial(run.execute, [statement]))
        run.distrust_rebound = True
        self._forget_dead_ends()
        self._run_uncalled()
        run.idle_limit = math.inf
        for action in tuple(run.state.at_end):
            self._attempt(run.site, action)
        unapplied = (span for span, is_applied in run.state.losses.items() if not is_applied)
        return run.state.pairings + [
            GuardedPairing(Pairing(span, None, None, None, reason=NEVER_APPLIED), {}) for span in unapplied
        ]

    def _forget_dead_ends(self) -> None:
        self.leads.forget()
        self.losses.forget()

    def _attempt(
        self, site: Site, action: Callable[[], object], conditions: Conditions | None = None, is_extra: bool = False
    ) -> None:
        """Run something with a fresh budget. What is extra gets a small one, as another file runs it too."""
        run = self.run
        run.site, run.code, run.scope = site, site[0], self.scope
        run.conditions = conditions or run.scope.created_under
        was_exhausted = run.steps > limits.STEPS_PER_FILE
        if run.steps - run.progress_at > limits.STEPS_IN_VAIN:
            run.give_up()
        run.step_limit = min(
            run.steps + (limits.STEPS_PER_EXTRA if is_extra else limits.STEPS_PER_ENTRY), limits.STEPS_PER_FILE
        )
        try:
            action()
        except RecursionError:
            run.frames.clear()
            run.give_up()
        run.note_progress()
        if run.exhausted and not was_exhausted and not is_extra:
            run.state.pairings.append(GuardedPairing(Pairing(span_of(site), None, None, None, reason=OUT_OF_STEPS), {}))

    def _run_uncalled(self) -> None:
        """The methods of each instance, and then the next definition. Callers tend to come last, so those go first."""
        run = self.run
        waiting: list[Definition] = []
        counts: Counter[Class | ast.AST] = Counter()
        instances: deque[Instance] = deque()
        seen = 0
        while run.steps <= limits.STEPS_PER_FILE:
            new, seen = run.objects[seen:], len(run.objects)
            waiting += (each for each in new if isinstance(each, Definition))
            instances += (each for each in new if isinstance(each, Instance))
            if instances:
                instance = instances.popleft()
                counts[instance.cls] += 1
                if counts[instance.cls] <= _RUNS_PER_DEFINITION:
                    self._run_methods(instance)
            elif not waiting:
                return
            elif self._is_uncalled(found := waiting.pop()) and self._is_worth_running(found):
                counts[found.node] += 1  # a callback may make another of itself
                if counts[found.node] <= _RUNS_PER_DEFINITION:
                    self._call(found)

    def _run_methods(self, instance: Instance) -> None:
        names = dict.fromkeys(name for cls in instance.cls.lineage for name in cls.names)
        for name in sorted(names, key=lambda name: (not name.startswith(_SETTING_UP), name not in _CALLING_OTHERS)):
            method = instance.cls.find(name)
            if not isinstance(method, Function) or name == "__init__":
                continue
            was_called = method in instance.called if method.kind == "function" else method.called
            is_due = not was_called or name == "predict_proba"  # what that returns is judged only here
            if is_due and (name == "setup" or self._is_worth_running_on(instance, method)):
                self.run.state.training = LIGHTNING_STEPS.get(name, True)
                instance.doubt_replaced_models()
                self._call(method, instance)
        self.run.state.training = True

    def _is_uncalled(self, found: Definition) -> bool:
        if found.code.path != self.scope.path:
            return False
        if isinstance(found, Class):
            return not found.called
        is_callback = found.globals_when_passed is not None
        return not found.called and found.owner is None and (found.scope.parent is None or is_callback)

    def _is_worth_running(self, found: Definition, receiver: Instance | None = None) -> bool:
        return self.run.thorough or self.leads.in_definition(found, receiver)

    def _is_worth_running_on(self, instance: Instance, method: Function) -> bool:
        """The file that defines a class runs all its methods. Another file runs those that its training may reach."""
        if self.run.thorough or instance.cls.code.path == self.scope.path or method.name in LIGHTNING_STEPS:
            return self._is_worth_running(method, instance)
        if not self.may_train or method.kind != "function":
            return False
        may_predict = not instance.is_part and any(map(is_model, (instance, *instance.attributes.values())))
        return (self.leads if may_predict else self.losses).in_definition(method, instance)

    def _may_lead_to_loss(self, text: str) -> bool:
        return self.leads.in_text(text, self.run.scope, self.run.frames[-1].receiver if self.run.frames else None)

    def _call(self, callee: Definition, receiver: Instance | None = None) -> None:
        run, scope = self.run, self.scope
        call = Call(run, (callee.code, callee.node), [], _unknown_arguments(callee, receiver), open=True)
        target: Value = callee
        conditions, final_names = receiver.created_under if receiver else None, scope.names
        if isinstance(callee, Function):
            target, conditions = (
                (callee.bind(receiver), conditions) if receiver else (callee, callee.scope.created_under)
            )
            if callee.globals_when_passed and callee.scope is scope:
                scope.names, run.distrust_rebound = final_names | callee.globals_when_passed, False
        run.idle_limit = run.steps - run.credit + limits.IDLE_STEPS
        self.uncalled.add(callee)

        def action() -> None:
            built = run.explore(build_as_configured, call, callee) if isinstance(callee, Class) else None
            self._hand_out(run.call(target, call) if built is None else built, call)

        is_foreign = receiver is not None and callee.code.path != scope.path and not run.thorough
        is_extra = is_foreign and (bool(run.state.pairings) or not self.losses.in_definition(callee, receiver))
        count = len(run.state.pairings)
        self._attempt(call.site, action, conditions, is_extra)
        if is_extra:
            run.state.pairings[count:] = [
                each for each in run.state.pairings[count:] if each.pairing.reason != OUT_OF_STEPS
            ]
        self._forget_dead_ends()
        scope.names, run.distrust_rebound = final_names, True

    def _hand_out(self, result: Value, call: Call) -> None:
        run, name = self.run, getattr(call.site[1], "name", "")
        run.use(result, "export", call.site)
        if name == "predict_proba" and not run.thorough:  # scikit-learn's interface promises probabilities
            site = call.site[0], getattr(call.site[1], "body", [call.site[1]])[-1]
            first = run.item(result, 0) if isinstance(result, List) and result.is_tuple else result
            run.explore(lambda: run.record(as_tensor(run, first), "probabilities", site, name=name))


def _unknown_arguments(callee: Definition, receiver: Instance | None) -> dict[str, Value]:
    """A default is one value that its parameter may take. A plain function's caller chooses the others."""
    function = callee.find("__init__") if isinstance(callee, Class) else callee
    if not isinstance(function, Function):
        return {}
    is_plain = callee is function and receiver is None and not function.globals_when_passed
    arguments: dict[str, Value] = {}
    for name in function.parameters:
        reason = f"nothing shows what `{name}` is"
        if (default := function.default(name)) is not ABSENT:
            arguments[name] = Choice(test(Unknown(), "truth"), default, unknown(reason=reason))
        elif is_plain:
            arguments[name] = unknown("parameter", reason)
    return arguments
