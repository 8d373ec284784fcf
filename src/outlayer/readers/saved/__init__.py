"""Read the models that Keras saves: only their config, and never their weights or code."""

from typing import BinaryIO

from outlayer.errors import UnreadableError
from outlayer.readers.saved.compiled import losses_and_metrics, read_loss, read_metrics
from outlayer.readers.saved.containers import SavedModel, open_saved_model
from outlayer.readers.saved.graph import model_outputs
from outlayer.readers.saved.heads import read_output
from outlayer.records import Pairing, Span
from outlayer.rules import Rules


def read_saved_model(file: BinaryIO, path: str, rules: Rules) -> list[Pairing]:
    try:
        saved = open_saved_model(file, path)
        return _pairings(saved, Span(path), rules) if saved else []
    except UnreadableError:
        raise
    except RecursionError:
        raise UnreadableError("its model config is nested too deeply") from None
    except AttributeError, LookupError, TypeError, ValueError:
        raise UnreadableError("its model config is not laid out as Keras writes it") from None


def _pairings(saved: SavedModel, span: Span, rules: Rules) -> list[Pairing]:
    outputs = model_outputs(saved.model)
    pairings = []
    for each, (given_loss, given_metrics) in zip(outputs, losses_and_metrics(saved, outputs), strict=True):
        output, output_reason = read_output(each.layers, span, rules)
        loss, loss_reason = read_loss(given_loss, saved, span, rules)
        metrics = read_metrics(given_metrics, span, rules)
        reason = loss_reason or output_reason
        pairings.append(
            Pairing(
                span,
                "keras",
                output,
                loss,
                metrics=metrics,
                reason=reason,
                variant="tf_keras" if saved.keras_2 else None,
            )
        )
    return pairings
