from itertools import product

import pytest
import torch

from localisation.networks.crf import Crf
from localisation.track import UNKNOWN


def brute_force_loss(scores, moves, labels):
    every, fitting = [], []
    for path in product(range(scores.shape[1]), repeat=len(scores)):
        total = scores[range(len(path)), path].sum() + moves[path[:-1], path[1:]].sum()
        every.append(total)
        if all(label in (room, UNKNOWN) for room, label in zip(path, labels, strict=True)):
            fitting.append(total)
    return torch.stack(every).logsumexp(0) - torch.stack(fitting).logsumexp(0)


@pytest.mark.parametrize("scale", [1, 60])
@pytest.mark.parametrize(
    "labels", [[0, 2, 2, 1], [UNKNOWN, 1, UNKNOWN, 0], [2, 0, UNKNOWN], [UNKNOWN] * 3, [1, 1]]
)
def test_the_loss_and_its_gradient_match_brute_force(labels, scale):
    torch.manual_seed(0)
    crf = Crf(3)
    torch.nn.init.normal_(crf.moves)
    scores = (scale * torch.randn(2, len(labels), 3)).requires_grad_()

    found = crf(scores, torch.tensor([labels, labels]))
    expected = torch.stack([brute_force_loss(one, crf.moves, labels) for one in scores])

    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    gradients = [torch.autograd.grad(loss.sum(), [scores, crf.moves]) for loss in (found, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
