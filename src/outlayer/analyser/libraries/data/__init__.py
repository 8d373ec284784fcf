"""NumPy and pandas, and the ways with labels that the frameworks share with them."""

from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data import arithmetic, frames, making, methods, random

__all__ = ["arithmetic", "frames", "making", "methods", "random"]

library.packages |= {"numpy", "pandas", "scipy", "jax"}
library.conventions |= {"np": "numpy", "pd": "pandas"}
