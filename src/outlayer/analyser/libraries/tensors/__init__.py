"""Functions and methods on tensors, which the frameworks spell much alike."""

from outlayer.analyser.libraries.tensors import (
    arithmetic,
    arrays,
    consumers,
    decisions,
    formulas,
    functions,
    post_processing,
    shapes,
)
