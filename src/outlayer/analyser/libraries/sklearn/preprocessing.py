"""Encoders and scalers."""

from outlayer.analyser.engine import Abstract, Call, List, Site, Unknown, Value
from outlayer.analyser.libraries.core.arrays import Array, class_ids, zeros_and_ones
from outlayer.analyser.libraries.core.idioms import has_keyword, tuple_of, without_first
from outlayer.analyser.libraries.core.literals import array_argument
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.arithmetic import standardised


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
        return self._scaled(labels, site)

    def _scaled(self, labels: Array, site: Site) -> Array:
        match self.made.name:
            case "MinMaxScaler":
                return self._scaled_to_range(labels, site)
            case "StandardScaler" | "PowerTransformer" if self._has_defaults("with_mean", "with_std", "standardize"):
                return standardised(labels, site)
            case "RobustScaler" if self._has_defaults("with_centering", "with_scaling"):
                # The median becomes 0, and may be the least value too. The quartiles are 1 apart.
                return standardised(labels, site).copy(low=-0.5, high=0.5, likely=True)
            case "QuantileTransformer" if self.made.arg(None, "output_distribution") == "normal":
                return standardised(labels, site).copy(low=-5.0, high=5.0)
            case "MaxAbsScaler" if labels.low is not None and labels.high is not None and labels.low < 0:
                largest = max(-labels.low, labels.high)
                return Array(shape=labels.shape, low=labels.low / largest, high=labels.high / largest, site=site)
        return Array(shape=labels.shape)

    def _has_defaults(self, *flags: str) -> bool:
        return all(self.made.arg(None, flag, default=True) is True for flag in flags)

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


_SCALERS = {
    "scale": "StandardScaler",
    "minmax_scale": "MinMaxScaler",
    "maxabs_scale": "MaxAbsScaler",
    "robust_scale": "RobustScaler",
    "power_transform": "PowerTransformer",
    "quantile_transform": "QuantileTransformer",
    "normalize": "Normalizer",
    "binarize": "Binarizer",
}


@library.function("sklearn.preprocessing", " ".join(_SCALERS))
def scale(call: Call) -> Value:
    """Each does what its class does."""
    made = without_first(call)
    made.name = _SCALERS[call.name]
    return Preprocessor(made).invoke("fit_transform", call)


def _works_in_place(call: Call) -> bool:
    return call.raw(None, "copy", default=True) not in (True, None)
