"""The likelihood of a linear-chain conditional random field. localisation.decoding decodes it."""

import torch
from torch import Tensor, nn

from localisation.track import UNKNOWN


class Crf(nn.Module):
    """The standard likelihood, in place of the misprinted equation 12 of Jovan et al. 2023."""

    def __init__(self, rooms: int, learns: bool = True) -> None:
        """If it does not learn, every move is free, and the likelihood is plain cross-entropy."""
        super().__init__()
        moves = torch.zeros(rooms, rooms)  # from, to
        self.moves = nn.Parameter(moves) if learns else nn.Buffer(moves)

    def forward(self, scores: Tensor, rooms: Tensor) -> Tensor:
        """Return minus the log probability, for each sequence, of the paths that fit its labels.

        Every room fits a step that is UNKNOWN.
        """
        candidates = torch.arange(scores.shape[-1], device=scores.device)
        fits = (rooms[..., None] == candidates) | (rooms[..., None] == UNKNOWN)
        likelihood = scores.softmax(dim=-1, dtype=torch.float64)
        every_path, fitting = self._log_total(torch.cat([likelihood, likelihood * fits])).chunk(2)
        return (every_path - fitting).to(scores)

    def _log_total(self, likelihood: Tensor) -> Tensor:
        """The forward algorithm, rescaled at each step: far cheaper than working in logarithms."""
        moves = self.moves.to(likelihood).exp()
        weights, *rest = likelihood.unbind(dim=1)
        totals = [weights.sum(dim=1, keepdim=True)]
        for step in rest:
            weights = (weights / totals[-1]) @ moves * step
            totals.append(weights.sum(dim=1, keepdim=True))
        return torch.cat(totals, dim=1).log().sum(dim=1)
