"""Encoders and scalers."""

from outlayer.analyser.engine import Abstract, Call, List, Site, Unknown, Value
from outlayer.analyser.libraries.core.arrays import Array, class_ids, zeros_and_ones
from outlayer.analyser.libraries.core.idioms import has_keyword, tuple_of
from outlayer.analyser.libraries.core.literals import array_argument
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.making import overwrite


@library.function("sklearn.preprocessing", "LabelEncoder OneHotEncoder LabelBinarizer MultiLabelBinarizer Binarizer")
@library.function("sklearn.preprocessing", "MinMaxScaler StandardScaler MaxAbsScaler RobustScaler Normalizer")
@library.function("sklearn.preprocessing", "PowerTransformer QuantileTransformer")
class Preprocessor(Abstract):
    def __init__(self, made: Call) -> None:
        self.made = made
        self.classes: int | None = None  # of the labels that it was fitted to

    def invoke(self, name: str, call: Call) -> Value:
        if name not in ("fit", "transform", "fit_transform"):
            return Unknown()
        labels = array_argument(call, 0, "X", "y")
        if name != "transform":
            self.classes = labels.classes if labels.encoding == "ids" else None
        if name == "fit":
            return self
        result = self._transform(labels, call.site)
        if _works_in_place(self.made) or _works_in_place(call):
            labels.forget()
        return result

    def _transform(self, labels: Array, site: Site) -> Array:
        match self.made.name:
            case "LabelEncoder":
                return class_ids(self.classes, site)
            case "MultiLabelBinarizer":
                return zeros_and_ones((None, None), "multi-hot", site)
            case "LabelBinarizer" if (self.classes or 0) <= 2:
                return Array(binarized=self.classes is None, site=site)
            case "OneHotEncoder" | "LabelBinarizer":
                return self._one_hot(labels, site)
            case "MinMaxScaler":
                return self._scaled_to_range(labels, site)
            case "StandardScaler" if not self.made.keywords:  # standardised values reach at least this far
                return Array(shape=labels.shape, encoding="values", low=-1.0, high=1.0, whole=False, site=site)
        return Array(shape=labels.shape)

    def _one_hot(self, labels: Array, site: Site) -> Array:
        if has_keyword(self.made, "drop", "categorical_features", "neg_label") or labels.width not in (None, 1):
            return Array()
        sets_classes = self.made.raw(None, "categories", "max_categories", "min_frequency", default="auto") != "auto"
        rows = labels.copy(shape=(None,)).one_hot(site, Unknown() if sets_classes else self.classes or Unknown())
        return rows.copy(likely=labels.width is None)  # of several columns, it makes multi-hot rows

    def _scaled_to_range(self, labels: Array, site: Site) -> Array:
        match self.made.raw(0, "feature_range", default=tuple_of(self.made.run, 0, 1)):
            case List(values=[int() | float() as low, int() | float() as high]):
                scaled = Array(shape=labels.shape, low=low, high=high, site=site)
                # Scaled to 0..1, labels of 0 and 1 are what they were.
                return scaled.copy(encoding="values", whole=False) if labels.encoding == "values" else scaled
        return Array(shape=labels.shape)


@library.function("sklearn.preprocessing", "scale minmax_scale maxabs_scale robust_scale normalize binarize")
def scale(call: Call) -> Value:
    return overwrite(call.arg(0, "X")) if _works_in_place(call) else Unknown()


def _works_in_place(call: Call) -> bool:
    return call.raw(None, "copy", default=True) not in (True, None)
