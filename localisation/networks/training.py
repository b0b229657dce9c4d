"""RAdam inside Lookahead, with early stopping (Jovan et al. 2023, section 5)."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.optim.radam import radam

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

    def __init__(self, fast: Tensor, k: int = 5, alpha: float = 0.5) -> None:
        self.fast, self.slow, self.k, self.alpha = fast, fast.clone(), k, alpha
        self.steps = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps % self.k == 0:
            self.fast.copy_(self.slow.lerp_(self.fast, self.alpha))


def validation_blocks(count: int, block: int, every: int = 5) -> np.ndarray:
    """Hold out every fifth block of consecutive frames: a random split would leak neighbours."""
    block = max(1, min(block, count // every))
    return np.arange(count) // block % every == every // 2


class Descent:
    """Moves a network's weights down the gradient of each loss that it is given."""

    def __init__(self, network: nn.Module, betas: tuple[float, float] = (0.9, 0.999)) -> None:
        # The parameters become views of one vector: updating a hundred small tensors is slow.
        self.parameters = list(network.parameters())
        self.weights = parameters_to_vector(self.parameters).detach()
        vector_to_parameters(self.weights, self.parameters)
        self.lookahead, self.betas = Lookahead(self.weights), betas
        self.moments = [torch.zeros_like(self.weights) for _ in betas]
        self.steps = torch.zeros(())

    def step(self, loss: Tensor, learning_rate: float) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        # The class RAdam would load torch's compiler, which takes over a second.
        radam(
            [self.weights],
            [torch.cat([gradient.flatten() for gradient in gradients])],
            exp_avgs=[self.moments[0]],
            exp_avg_sqs=[self.moments[1]],
            state_steps=[self.steps],
            beta1=self.betas[0],
            beta2=self.betas[1],
            lr=learning_rate,
            weight_decay=0,
            eps=1e-8,
        )
        self.lookahead.step()


def train(
    network: nn.Module,
    epoch_losses: Callable[[], Iterable[Tensor]],
    validation_loss: Callable[[], float],
    *,
    learning_rate: float,
    max_epochs: int,
    patience: int,
) -> float:
    """Train until the validation loss stops falling. Keep the best weights, and return theirs."""
    descent = Descent(network)
    best_loss, best_epoch, best_weights = math.inf, 0, descent.weights.clone()
    for epoch in range(max_epochs):
        network.train()
        for loss in epoch_losses():
            descent.step(loss, learning_rate)
        network.eval()
        with torch.no_grad():
            held_out = validation_loss()
        if held_out < best_loss:
            best_loss, best_epoch, best_weights = held_out, epoch, descent.weights.clone()
        elif epoch - best_epoch >= patience:
            break
    descent.weights.copy_(best_weights)
    return best_loss
