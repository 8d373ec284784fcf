"""An abstract interpreter for Python. It knows no framework: those plug in through a `Library`."""
