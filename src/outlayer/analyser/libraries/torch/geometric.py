"""The layers of PyTorch Geometric that run other layers."""

from outlayer.analyser.engine import Call, List, Unknown, Value
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import as_tensor
from outlayer.analyser.libraries.torch.base import Computed
from outlayer.records import POOLING


@library.function("torch_geometric.nn", "GINConv GINEConv")
def ends_in_network(made: Call) -> Value:
    return Computed(made, lambda call: call.run.call(made.raw(0, "nn"), call.with_args(Unknown())))


@library.function("torch_geometric.nn", "EdgeConv DynamicEdgeConv")
def pools_network(made: Call) -> Value:
    def apply(call: Call) -> Value:
        messages = call.run.call(made.raw(0, "nn"), call.with_args(Unknown()))
        return call.run.explore(lambda: as_tensor(call.run, messages).then(POOLING, call.site))

    return Computed(made, apply) if made.arg(None, "aggr", default="max") in ("max", "mean") else made.unknown()


@library.function("torch_geometric.nn", "Sequential")
def sequential(made: Call) -> Value:
    """Each step may name what it takes and gives, as in `(conv, "x, edge_index -> x")`."""
    header, steps = made.arg(0, "input_args"), made.arg(1, "modules")
    if not (isinstance(header, str) and isinstance(steps, List) and steps.exact):
        return made.unknown()

    def apply(call: Call) -> Value:
        run, latest = call.run, _names(header)
        held = {name: call.raw(at, name, default=Unknown()) for at, name in enumerate(latest)}
        result: Value = Unknown()
        for step in map(run.definite, steps.present(run)):
            taken = latest  # with no description, a step takes what the one before it gave
            if isinstance(step, List):
                step, description = run.item(step, 0), run.definite(run.item(step, 1))
                if not isinstance(description, str) or description.count("->") != 1:
                    return call.unknown()
                taken, latest = map(_names, description.split("->"))
            result = run.call(step, call.with_args(*(held.get(name, Unknown()) for name in taken)))
            held |= {name: run.item(result, at) if len(latest) > 1 else result for at, name in enumerate(latest)}
        return result

    model = Computed(made, apply)
    model.is_model = True
    return model


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
