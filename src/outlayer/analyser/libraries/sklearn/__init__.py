"""scikit-learn."""

from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.sklearn import datasets, preprocessing, selection

__all__ = ["datasets", "preprocessing", "selection"]

library.packages.add("sklearn")
library.conventions["sklearn"] = "sklearn"
library.rewrite(r"^sklearn\.datasets\.samples_generator\b", "sklearn.datasets")
library.rewrite(r"^sklearn\.cross_validation\b", "sklearn.model_selection")
