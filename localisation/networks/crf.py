"""The likelihood of a linear-chain conditional random field. localisation.decoding decodes it."""

import torch
from torch import Tensor, nn

from localisation.track import UNKNOWN

_IMPOSSIBLE = -1e4  # finite, because the gradient of logsumexp over -inf alone is NaN


class Crf(nn.Module):
    """The standard likelihood, in place of the misprinted equation 12 of Jovan et al. 2023."""

    def __init__(self, rooms: int) -> None:
        super().__init__()
        self.moves = nn.Parameter(torch.zeros(rooms, rooms))  # from, to

    def forward(self, scores: Tensor, rooms: Tensor) -> Tensor:
        """Return minus the log probability, for each sequence, of the paths that fit its labels.

        Every room fits a step that is UNKNOWN.
        """
        candidates = torch.arange(scores.shape[-1], device=scores.device)
        fits = (rooms[..., None] == candidates) | (rooms[..., None] == UNKNOWN)
        both = self._log_partition(torch.cat([scores, scores.masked_fill(~fits, _IMPOSSIBLE)]))
        every_path, fitting_paths = both.chunk(2)
        return every_path - fitting_paths

    def _log_partition(self, scores: Tensor) -> Tensor:
        first, *rest = scores.unbind(dim=1)
        total = first
        for step in rest:
            total = torch.logsumexp(total[:, :, None] + self.moves, dim=1) + step
        return torch.logsumexp(total, dim=1)
