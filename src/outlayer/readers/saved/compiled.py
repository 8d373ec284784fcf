"""Read the losses and metrics that a saved model was compiled with."""

from collections.abc import Iterator
from typing import Any

from outlayer.readers.saved.containers import SavedModel
from outlayer.readers.saved.graph import ModelOutput, is_from_keras
from outlayer.readers.saved.options import Config
from outlayer.records import Loss, Metric, Span
from outlayer.rules import Rules

# Keras 2 lacks these, so many people have their own. They count only where the file names Keras' module.
_OFTEN_HOME_MADE = ("dice", "ctc", "crossentropy")


def losses_and_metrics(saved: SavedModel, outputs: list[ModelOutput]) -> Iterator[tuple[Any, list[Any]]]:
    """What `compile` was given for each output."""
    for index, output in enumerate(outputs):
        loss = _share(saved.compiled.get("loss"), index, output, len(outputs))
        metrics = []
        for given in map(saved.compiled.get, ("metrics", "weighted_metrics")):
            is_flat = isinstance(given, list) and not any(isinstance(item, list) for item in given)
            is_for_all = is_flat and (saved.keras_2 or len(outputs) == 1)
            metrics += _flatten(given if is_for_all else _share(given, index, output, len(outputs)))
        yield loss, metrics


def _share(given: Any, index: int, output: ModelOutput, outputs: int) -> Any:
    """One output's part of an argument that is given by position, by name, or once for all."""
    if isinstance(given, list):
        return given[index] if len(given) == outputs else None
    if isinstance(given, dict) and "class_name" not in given:
        names = (*output.names, *(layer.name for layer in output.layers[:1]))
        return next((given[name] for name in names if name in given), None)
    return given


def _flatten(given: Any) -> list[Any]:
    return [each for item in given for each in _flatten(item)] if isinstance(given, list) else [given]


def _name_and_options(given: Any) -> tuple[str, dict[str, Any]]:
    if not isinstance(given, dict):
        return str(given), {}
    if given.get("class_name") == "function":
        return str(given["config"]), {}
    return str(given.get("class_name")), given.get("config") or {}


def read_loss(given: Any, saved: SavedModel, span: Span, rules: Rules) -> tuple[Loss | None, str | None]:
    """The loss, or why it is unknown."""
    if given is None:
        return None, "the file gives no loss for this output" if saved.compiled else "the file holds no compiled loss"
    name, options = _name_and_options(given)
    known = rules.catalog.find(f"keras.losses.{name}")
    key = known.applies if known else None
    is_custom = isinstance(given, dict) and not is_from_keras(given)
    names_its_module = isinstance(given, dict) and given.get("module", "builtins") != "builtins"
    # Keras takes its own spellings only, so `binary_cross_entropy` is the user's function.
    is_respelt = key and "_" in name and name.lower() not in (key, *rules.losses[key].names)
    if not known or is_custom or is_respelt or (key in _OFTEN_HOME_MADE and not names_its_module):
        return None, f"the loss '{name}' is custom"
    config = Config(known, options, span, rules)
    if config.is_set(known.row.axis):
        return None, f"the loss '{name}' takes its classes from another axis than the last"
    return config.loss(span), None


def read_metrics(given: list[Any], span: Span, rules: Rules) -> tuple[Metric, ...]:
    return tuple(filter(None, (_read_metric(each, span, rules) for each in given)))


def _read_metric(given: Any, span: Span, rules: Rules) -> Metric | None:
    name, options = _name_and_options(given)
    if name == "MeanMetricWrapper":  # how Keras 2 stores a metric that was given as a string
        function, _ = _name_and_options(options.get("fn"))
        name = "accuracy" if options.get("name") in ("accuracy", "acc") else function
    if isinstance(given, dict) and not is_from_keras(given):
        return None
    if isinstance(given, dict) and (known := rules.catalog.find(f"keras.metrics.{name}")):
        return Config(known, options, span, rules).metric(span) if known.row.role == "metric" else None
    key = rules.metric_named(name)
    return Metric(key, span) if key else None
