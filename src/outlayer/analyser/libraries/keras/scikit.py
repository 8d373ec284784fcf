"""A Keras model behind scikit-learn's interface."""

from outlayer.analyser.engine import Abstract, Call, Function, Unknown, Value
from outlayer.analyser.libraries.core.arrays import class_ids
from outlayer.analyser.libraries.core.literals import array_argument
from outlayer.analyser.libraries.core.registry import library


@library.function("keras.wrappers.scikit_learn", "KerasClassifier")
class Classifier(Abstract):
    def __init__(self, made: Call) -> None:
        self.builder = made.raw(0, "build_fn", "model")

    def invoke(self, name: str, call: Call) -> Value:
        labels = array_argument(call, 1, "y")
        are_classes = labels.encoding == "ids" and labels.is_flat and labels.classes
        if are_classes:  # the wrapper numbers them from 0, and encodes them as the loss needs them
            labels = class_ids(labels.classes, labels.site or call.site).copy(shape=None, encoding=None)
        if name == "fit" and (are_classes or labels.encoding == "one-hot") and isinstance(self.builder, Function):
            model = call.run.call(self.builder, Call(call.run, call.site, [], open=True))
            call.run.call(model, call.with_args(Unknown(), labels), "fit")
        return Unknown()
