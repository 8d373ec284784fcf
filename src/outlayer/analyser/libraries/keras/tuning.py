"""KerasTuner, which builds a model with the project's code and trains it."""

from outlayer.analyser.engine import Abstract, Call, Instance, Run, Unknown, Value
from outlayer.analyser.libraries.core.registry import library


@library.function(
    "keras_tuner keras_tuner.tuners kerastuner kerastuner.tuners",
    "RandomSearch GridSearch Hyperband BayesianOptimization",
)
class Tuner(Abstract):
    def __init__(self, made: Call) -> None:
        given = made.arg(0, "hypermodel")
        self.builder = given.method("build") if isinstance(given, Instance) else given
        has_own_fit = isinstance(given, Instance) and given.method("fit") is not None
        self.fits_as_built = not (has_own_fit or made.open or "loss" in made.keywords)

    def attribute(self, run: Run, name: str) -> Value:
        return self if name == "hypermodel" else super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        if name not in ("build", "search") or not self.fits_as_built or not isinstance(self.builder, Abstract):
            return call.unknown()
        model = call.run.call(self.builder, call.with_args(Unknown()))
        return model if name == "build" else call.run.call(model, call, "fit")
