import math

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from localisation.layers import LearntLayers
from localisation.mdcsa import Convolution, Mdcsa, SelfAttention, Shape
from localisation.networks.layers import TorchLayers
from localisation.networks.method import RoomNetwork


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    ("offsets", "padding", "dilation"),
    [((0,), (0, 0), 1), (range(-3, 1), (3, 0), 1), ((-4, 0, 4), (4, 4), 4)],
)
def test_a_convolution_matches_torch(offsets, padding, dilation):
    convolve, x = Convolution(TorchLayers(), 6, offsets), torch.randn(2, 9, 6)
    kernel = convolve.mix.weight.reshape(6, len(offsets), 6).mT
    expected = F.conv1d(F.pad(x.mT, padding), kernel, convolve.mix.bias, dilation=dilation).mT
    torch.testing.assert_close(convolve(x), expected)


def test_attention_has_one_head_and_no_mask():
    attend, view, x = SelfAttention(TorchLayers(), 4), torch.randn(2, 5, 4), torch.randn(2, 5, 4)
    weights = (attend.query(view) @ attend.key(view).mT / 2).softmax(dim=-1)
    torch.testing.assert_close(attend(view, x), weights @ attend.value(x))


@pytest.mark.parametrize(("dilations", "frames_reached"), [((), [2]), ((1, 2), [1, 2])])
def test_only_dilations_reach_beyond_a_frame(dilations, frames_reached):
    network = Mdcsa(TorchLayers(), Shape(3, 2, 4, steps=5, width=8, dropout=0, dilations=dilations))
    inputs = torch.randn(1, 25, 5)
    scores, hub_logit = network(inputs)
    inputs[0, 10, :3] += 1
    changed = (network(inputs)[0] != scores).reshape(5, -1).any(dim=1)

    assert (scores.shape, hub_logit.shape) == ((1, 25, 4), (1, 25))
    assert changed.nonzero().flatten().tolist() == frames_reached


@pytest.mark.parametrize(
    ("dilations", "sure_lead"), [((), 0), *(((1, 2), lead) for lead in (0, 1e-9, 0.2, math.inf))]
)
def test_numpy_gives_what_torch_learnt(dilations, sure_lead):
    shape = Shape(3, 2, 4, steps=5, width=8, dropout=0.2, dilations=dilations)
    network, inputs = RoomNetwork(shape).eval(), torch.randn(3, 40, 5).numpy()
    with torch.no_grad():
        for weight in network.parameters():
            weight.normal_(0, 0.5)
        expected = network(inputs, sure_lead)
    found = Mdcsa(LearntLayers(network.weights()), shape)(inputs, sure_lead)
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other.numpy(), atol=1e-4, strict=True)
