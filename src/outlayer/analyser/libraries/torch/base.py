"""What every `nn.Module` does."""

from outlayer.analyser.engine import ABSENT, Call, Dict, Handler, Run, Unknown, Value
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.layers import Copier, Layer
from outlayer.analyser.libraries.core.losses import differentiate
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, Weight

_RETURN_SELF = frozenset("to cuda cpu float double half bfloat16 type apply requires_grad_ share_memory".split())
_MOST_HOOKS = 2


class Module(Layer):
    entry = "forward"
    mode: Value = None  # training or not, once the code has said
    mode_set_at = -1  # the step at which it did
    hooks: tuple[Value, ...] = ()
    settings: Value = ABSENT  # Lightning's hparams

    def call(self, call: Call) -> Value:
        # `train` and `eval` reach every module inside, so the one that was called last counts.
        has_own_mode = self.mode_set_at > state_of(call.run).mode_set_at
        output = self._call_in_own_mode(call) if has_own_mode else super().call(call)
        for hook in self.hooks:
            changed = call.run.call(hook, call.with_args(self.whole, Unknown(), output))
            output = output if changed is None else changed
        return output

    def attribute(self, run: Run, name: str) -> Value:
        match name:
            case "training":
                return state_of(run).training
            case "module" | "_orig_mod":  # as the wrappers have it
                return self.whole
            case "hparams" if self.settings is not ABSENT:
                return self.settings
            case "weight" | "bias" if self.transform:
                return Weight()
        return super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        run = call.run
        match name:
            case "train" | "eval":
                training = name == "train" and call.arg(0, "mode", default=True) is not False
                self.mode, self.mode_set_at = run.written(self.mode, training), run.steps
            case "add_module" | "register_module" if self.owner and isinstance(key := call.arg(0, "name"), str):
                self.owner.set_attribute(run, key, call.raw(1, "module"))
            case "register_forward_hook":
                self.hooks = (*self.hooks, call.raw(0, "hook"))[-_MOST_HOOKS:]
                return Unknown()
            case "backward" | "manual_backward" if call.args:  # of DeepSpeed's engine, or a Lightning module
                return differentiate(call, "torch", call.arg(0))
            case "module" | "_orig_mod":
                return run.call(self.whole, call)
            case "save_hyperparameters":
                self.settings = Dict(run, run.scope.names, open=True)
                if rest := getattr(getattr(run.frames[-1].node, "args", None), "kwarg", None) if run.frames else None:
                    self.settings.entries |= getattr(run.scope.names.get(rest.arg), "entries", {})
            case _ if name not in _RETURN_SELF:
                return super().invoke(name, call)
        return self.whole

    def copy_parts(self, run: Run, copy_of: Copier) -> None:
        super().copy_parts(run, copy_of)
        self.settings = copy_of(self.settings)

    def _call_in_own_mode(self, call: Call) -> Value:
        state = state_of(call.run)
        outer = state.training, state.mode_set_at
        state.training, state.mode_set_at = call.run.definite(self.mode) is not False, self.mode_set_at
        try:
            return super().call(call)
        finally:
            state.training, state.mode_set_at = outer


class Computed(Module):
    """A module that may be given several arguments."""

    def __init__(self, made: Call, function: Handler) -> None:
        super().__init__(made)
        self.function = function

    def apply(self, call: Call) -> Value:
        return self.function(call)


def module_giving(made: Call, output: Tensor) -> Module:
    """A module whose output does not depend on its input."""
    return Module(made, lambda *_: output)


@library.function("torch.nn", "Module")
@library.function("lightning", "LightningModule")
def base_module(call: Call) -> Value:
    made = Module(call)
    made.is_model = True
    return made
