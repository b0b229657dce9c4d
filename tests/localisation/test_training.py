import numpy as np
import pytest
import torch

from localisation.networks import training
from localisation.steps import true_runs


def test_lookahead_goes_half_way_back_every_fifth_step():
    weight = torch.zeros(1)
    lookahead, seen = training.Lookahead(weight), []
    for _ in range(10):
        weight += 1
        lookahead.step()
        seen.append(weight.item())
    assert seen == [1, 2, 3, 4, 2.5, 3.5, 4.5, 5.5, 6.5, 5]


@pytest.mark.parametrize(
    ("losses", "epochs_run", "best"),
    [([3, 1, 2, 2, 0, 0], 4, 1), ([3, 4, 2, 3, 1, 0], 6, 5), ([2, np.nan, np.nan, 0, 0, 0], 3, 0)],
)
def test_training_stops_when_patience_runs_out_and_keeps_the_best(losses, epochs_run, best):
    network, weights = torch.nn.Linear(2, 1), []

    def epoch_losses():
        assert network.training
        yield network(torch.ones(2)).sum()

    def validation_loss():
        assert not network.training
        weights.append(network.weight.tolist())
        return losses[len(weights) - 1]

    training.train(
        network, epoch_losses, validation_loss, learning_rate=0.1, max_epochs=6, patience=2
    )
    assert len(weights) == epochs_run
    assert weights[0] != weights[1]
    assert network.weight.tolist() == weights[best]


def test_validation_is_held_out_in_blocks():
    assert true_runs(training.validation_blocks(40, block=4)) == [(8, 12), (28, 32)]
    assert training.validation_blocks(6, block=4).sum() == 1
