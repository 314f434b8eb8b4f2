"""Exports a training loop from JAX: writes descent.mlir, and descent.npz with inputs and JAX's output.

The files here were made with jax 0.10.2, which mlopt itself does not need.
"""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np


def train(weights: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
    """Gradient descent, until the loss is small."""

    def loss(weights: jax.Array) -> jax.Array:
        return jnp.mean((x @ weights - y) ** 2)

    return jax.lax.while_loop(lambda w: loss(w) > 0.01, lambda w: w - 2 * jax.grad(loss)(w), weights)


random = np.random.default_rng(0)
weights, x, target = (random.standard_normal(shape, np.float32) for shape in ((8, 16), (32, 8), (8, 16)))
inputs = weights, x, x @ target
text = jax.jit(train, donate_argnums=0).lower(*inputs).as_text(debug_info=True)

folder = Path(__file__).parent
(folder / "descent.mlir").write_text(text.replace(str(folder), "examples"))
np.savez(folder / "descent.npz", **{f"input_{n}": array for n, array in enumerate(inputs)}, output_0=train(*inputs))
