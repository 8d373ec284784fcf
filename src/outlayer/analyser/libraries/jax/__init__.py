"""JAX, and the packages that build on it: Flax, Equinox, Haiku and optax."""

from outlayer.analyser.libraries.jax import control, functions, modules, pure, states, transforms
