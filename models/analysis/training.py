"""The one compiled training loop. Import this module only to fit: it loads JAX."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from models.analysis.layers import Array
from models.errors import InputError

try:
    import jax
    import jax.numpy as jnp
    import optax
except ModuleNotFoundError as missing:
    raise InputError(
        "Training this model needs JAX and Optax. In the project's folder, install them with: "
        ".venv/bin/pip install '.[analysis]'"
    ) from missing

__all__ = ["Schedule", "cross_entropy", "jax", "jnp", "sample_code", "train"]

CHUNK = 50  # steps per compiled call; batches are drawn outside, so any row count reuses the code
Loss = Callable[..., Any]  # (*networks, *batch, **constants) -> a number


@dataclass(frozen=True)
class Schedule:
    title: str
    steps: int
    rate: float
    anneal: bool = False
    decay: float = 0.0
    progress: bool = False

    def rates(self, start: int) -> Array:
        done = np.arange(start, start + CHUNK) / self.steps
        share = (1 + np.cos(np.pi * done)) / 2 if self.anneal else np.ones(CHUNK)
        return (self.rate * share).astype(np.float32)


def train(
    losses: tuple[Loss, ...],
    networks: list[Any],
    draw: Callable[[int], tuple[Array, ...]],
    schedule: Schedule,
    **constants: Any,
) -> tuple[list[Any], Array]:
    """Lower each loss by Adam on the network in the same position, taking turns.

    `draw(steps)` gives the batches, with the step as first axis. Returns the networks and the
    history, of shape (steps, losses).
    """
    moments = [jax.jit(_ADAM.init)(network) for network in networks]
    history = []
    quiet = not schedule.progress
    with tqdm(total=schedule.steps, desc=schedule.title, disable=quiet, leave=False) as bar:
        for start in range(0, schedule.steps, CHUNK):
            count = min(CHUNK, schedule.steps - start)
            plan = count, schedule.rates(start), schedule.decay
            networks, moments, values = _run(
                losses, networks, moments, draw(CHUNK), plan, constants
            )
            history.append(np.asarray(values)[:count])
            bar.update(count)
    if not np.isfinite(history[-1]).all():
        raise InputError("Training diverged. Lower the learning rate, or look for extreme values.")
    return jax.tree.map(np.array, networks), np.concatenate(history)


_ADAM = optax.scale_by_adam()


@partial(jax.jit, static_argnums=0)
def _run(
    losses: tuple[Loss, ...], networks: Any, moments: Any, batches: Any, plan: Any, constants: Any
) -> Any:
    count, rates, decay = plan

    def step(at: Any, state: Any) -> Any:
        networks, moments, values = state
        batch = [part[at] for part in batches]
        for turn, loss in enumerate(losses):
            value, slope = jax.value_and_grad(loss, turn)(*networks, *batch, **constants)
            move, moments[turn] = _ADAM.update(slope, moments[turn])
            networks[turn] = jax.tree.map(
                lambda weight, by: weight - rates[at] * (by + decay * weight), networks[turn], move
            )
            values = values.at[at, turn].set(value)
        return networks, moments, values

    return jax.lax.fori_loop(0, count, step, (networks, moments, jnp.zeros((CHUNK, len(losses)))))


def cross_entropy(logits: Any, classes: Any) -> Any:
    return optax.softmax_cross_entropy_with_integer_labels(logits, classes).mean()


def sample_code(encoded: Any, jitter: Any) -> tuple[Any, Any]:
    """A VAE's latent code by reparameterisation, and its mean KL divergence from N(0, 1)."""
    mean, log_variance = jnp.split(encoded, 2, axis=-1)
    log_variance = jnp.minimum(log_variance, 10)
    divergence = (mean**2 + jnp.exp(log_variance) - log_variance - 1).sum(-1).mean() / 2
    return mean + jnp.exp(log_variance / 2) * jitter, divergence
