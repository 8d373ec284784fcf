"""timm's helpers for a training loop."""

from outlayer.analyser.engine import Call, Unknown, Value, as_int
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.losses import differentiate
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch.base import Computed


@library.function("timm.data", "Mixup")
def mixup(made: Call) -> Value:
    """It blends the one-hot rows of two examples."""
    classes = as_int(made.arg(8, "num_classes", default=1000))
    rows = Array(shape=(None, classes), encoding="soft", site=made.site) if classes else Array()
    return Computed(made, lambda call: tuple_of(call.run, Unknown(), rows.copy()))


@library.function("timm.utils", "NativeScaler ApexScaler")
def loss_scaler(made: Call) -> Value:
    return Computed(made, lambda call: differentiate(call, "torch", call.arg(0, "loss")))
