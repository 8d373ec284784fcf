"""NumPy and pandas, and the ways with labels that the frameworks share with them."""

from outlayer.analyser.libraries.data import arithmetic, frames, making, methods, random
