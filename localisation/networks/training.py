"""RAdam inside Lookahead, with early stopping (Jovan et al. 2023, section 5)."""

import copy
import math
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Lookahead:
    """Zhang et al. 2019: every `k` steps, go back to `alpha` of the way from the slow weights."""

    def __init__(self, inner: torch.optim.Optimizer, k: int = 5, alpha: float = 0.5) -> None:
        self.inner, self.k, self.alpha = inner, k, alpha
        self.fast = [weight for group in inner.param_groups for weight in group["params"]]
        self.slow = [weight.detach().clone() for weight in self.fast]
        self.steps = 0

    def step(self, loss: Tensor) -> None:
        self.inner.zero_grad()
        loss.backward()
        self.inner.step()
        self.steps += 1
        if self.steps % self.k == 0:
            with torch.no_grad():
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
) -> None:
    """Train until the validation loss stops falling, and keep the weights that did best."""
    optimiser = Lookahead(torch.optim.RAdam(network.parameters(), learning_rate, foreach=True))
    best_loss, best_epoch, best_weights = math.inf, 0, copy.deepcopy(network.state_dict())
    for epoch in range(max_epochs):
        network.train()
        for loss in epoch_losses():
            optimiser.step(loss)
        network.eval()
        with torch.no_grad():
            held_out = validation_loss()
        if held_out < best_loss:
            best_loss, best_epoch = held_out, epoch
            best_weights = copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= patience:
            break
    network.load_state_dict(best_weights)
