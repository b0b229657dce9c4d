import pytest
import torch
from torch.nn import functional as F

from localisation.networks.mdcsa import Convolution, Mdcsa, SelfAttention


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    ("offsets", "padding", "dilation"),
    [((0,), (0, 0), 1), (range(-3, 1), (3, 0), 1), ((-4, 0, 4), (4, 4), 4)],
)
def test_a_convolution_matches_torch(offsets, padding, dilation):
    convolve, x = Convolution(6, offsets), torch.randn(2, 9, 6)
    kernel = convolve.mix.weight.reshape(6, len(offsets), 6).mT
    expected = F.conv1d(F.pad(x.mT, padding), kernel, convolve.mix.bias, dilation=dilation).mT
    torch.testing.assert_close(convolve(x), expected)


def test_attention_has_one_head_and_no_mask():
    attend, view, x = SelfAttention(4), torch.randn(2, 5, 4), torch.randn(2, 5, 4)
    weights = (attend.query(view) @ attend.key(view).mT / 2).softmax(dim=-1)
    torch.testing.assert_close(attend(view, x), weights @ attend.value(x))


@pytest.mark.parametrize(("dilations", "frames_reached"), [((), [2]), ((1, 2), [1, 2])])
def test_only_dilations_reach_beyond_a_frame(dilations, frames_reached):
    network = Mdcsa(3, 2, 4, steps=5, width=8, dropout=0, dilations=dilations)
    rssi, acceleration = torch.randn(1, 25, 3), torch.randn(1, 25, 2)
    scores, hub_logit = network(rssi, acceleration)
    rssi[0, 10] += 1
    changed = (network(rssi, acceleration)[0] != scores).reshape(5, -1).any(dim=1)

    assert (scores.shape, hub_logit.shape) == ((1, 25, 4), (1, 25))
    assert changed.nonzero().flatten().tolist() == frames_reached
