"""Config files as values, and the libraries that build a model and a loss from the names in them."""

from outlayer.analyser.libraries.configs import flags, hydra, imports, loading, openmmlab, paths, registries
