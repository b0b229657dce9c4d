"""The input of Jovan et al. 2023, section 3: frames of 25 steps, both wrists side by side."""

from collections.abc import Sequence

import numpy as np

from localisation.grid import MEAN, SignalGrid
from localisation.localiser import Lesson
from localisation.track import UNKNOWN

FRAME_STEPS = 25
NOT_HEARD_DBM = -120.0


def wrists_in(lessons: Sequence[Lesson]) -> int:
    return min(2, max(len(lesson.grid.wearables) for lesson in lessons))


def paper_inputs(grid: SignalGrid, wrists: int) -> np.ndarray:
    """Return, for each step, every wrist's signal strengths and then every wrist's acceleration.

    Acceleration that was not measured stays NaN.
    """
    rssi = on_wrists(grid.rssi_dbm, wrists)
    acceleration = on_wrists(grid.acceleration_g[:, :, MEAN], wrists)
    return np.hstack([np.nan_to_num(rssi, nan=NOT_HEARD_DBM), acceleration])


def to_frames(values: np.ndarray, start: int, fill: int | None = None) -> np.ndarray:
    """Cut steps into frames that begin on whole multiples of FRAME_STEPS since the epoch.

    The ends are padded with `fill`, or else with the nearest step.
    """
    padding = [(start % FRAME_STEPS, -(start + len(values)) % FRAME_STEPS)]
    padding += [(0, 0)] * (values.ndim - 1)
    padded = (
        np.pad(values, padding, mode="edge")
        if fill is None
        else np.pad(values, padding, constant_values=fill)
    )
    return padded.reshape(-1, FRAME_STEPS, *values.shape[1:])


def from_frames(frames: np.ndarray, grid: SignalGrid) -> np.ndarray:
    """Undo `to_frames`, for the steps of a grid."""
    return frames.reshape(-1, *frames.shape[2:])[grid.start % FRAME_STEPS :][: len(grid)]


def labelled_frames(lessons: Sequence[Lesson], wrists: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the inputs and rooms of every frame that has a label, in order."""
    inputs = np.concatenate(
        [to_frames(paper_inputs(one.grid, wrists), one.grid.start) for one in lessons]
    )
    rooms = np.concatenate([to_frames(one.room, one.grid.start, UNKNOWN) for one in lessons])
    labelled = (rooms != UNKNOWN).any(axis=1)
    return inputs[labelled], rooms[labelled]


def commonest(rooms: np.ndarray) -> np.ndarray:
    """Return the room with the most labelled steps in each frame."""
    return np.array([np.bincount(frame[frame != UNKNOWN]).argmax() for frame in rooms], int)


def likeliest(probability: np.ndarray, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
    """Give each step its frame's most probable column, and that probability."""
    steps = from_frames(np.repeat(probability[:, None], FRAME_STEPS, axis=1), grid)
    return steps.argmax(axis=1), steps.max(axis=1)


def on_wrists(values: np.ndarray, wrists: int) -> np.ndarray:
    """Fit any number of wearables to the number that was learnt: repeat one, or merge several."""
    worn = values.shape[1]
    return np.hstack([np.fmax.reduce(values[:, i % worn :: wrists], axis=1) for i in range(wrists)])
