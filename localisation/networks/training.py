"""RAdam inside Lookahead, with early stopping (Jovan et al. 2023, section 5)."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

_GENERATOR = threading.Lock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch's one generator, and keep other threads that build networks from drawing on it."""
    with _GENERATOR:
        torch.manual_seed(seed)
        yield


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Lookahead:
    """Zhang et al. 2019: every `k` steps, go back to `alpha` of the way from the slow weights."""

    def __init__(self, inner: torch.optim.Optimizer, k: int = 5, alpha: float = 0.5) -> None:
        self.inner, self.k, self.alpha = inner, k, alpha
        self.fast = [weight for group in inner.param_groups for weight in group["params"]]
        self.slow = [weight.detach().clone() for weight in self.fast]
        self.steps = 0

    @torch.no_grad()
    def step(self) -> None:
        self.inner.step()
        self.steps += 1
        if self.steps % self.k == 0:
            for slow, fast in zip(self.slow, self.fast, strict=True):
                fast.copy_(slow.lerp_(fast, self.alpha))


def validation_blocks(count: int, block: int, every: int = 5) -> np.ndarray:
    """Hold out every fifth block of consecutive frames: a random split would leak neighbours."""
    block = max(1, min(block, count // every))
    return np.arange(count) // block % every == every // 2


def train(
    network: nn.Module,
    epoch_losses: Callable[[], Iterable[Tensor]],
    validation_loss: Callable[[], float],
    *,
    learning_rate: float,
    max_epochs: int,
    patience: int,
    cooling_epochs: int = 1,
) -> None:
    """Train until the validation loss stops falling, and keep the weights that did best.

    The learning rate falls steadily over the last `cooling_epochs`.
    """
    # The parameters become views of one vector: updating a hundred small tensors is slow.
    parameters = list(network.parameters())
    weights = parameters_to_vector(parameters).detach()
    vector_to_parameters(weights, parameters)
    radam = torch.optim.RAdam([weights], learning_rate)
    optimiser = Lookahead(radam)
    best_loss, best_epoch, best_weights = math.inf, 0, weights.clone()
    for epoch in range(max_epochs):
        radam.param_groups[0]["lr"] = learning_rate * min(1, (max_epochs - epoch) / cooling_epochs)
        network.train()
        for loss in epoch_losses():
            weights.grad = torch.cat([g.flatten() for g in torch.autograd.grad(loss, parameters)])
            optimiser.step()
        network.eval()
        with torch.no_grad():
            held_out = validation_loss()
        if held_out < best_loss:
            best_loss, best_epoch, best_weights = held_out, epoch, weights.clone()
        elif epoch - best_epoch >= patience:
            break
    weights.copy_(best_weights)
