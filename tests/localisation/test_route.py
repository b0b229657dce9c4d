import numpy as np
import pytest

from localisation.home import Home
from localisation.route import Routing

HOME = Home.describe("UTC", ["hall", "bath", "bed"], ["hall"], ["g"])


def is_untimed(hall_s, probability, moved_g, *, bed_s=200, contrast=0.98):
    """Go from bath to bed. After `bed_s` the bath is the likelier again."""
    room = np.repeat([1, 0, 2], [200, hall_s, 200])
    bath = [0.001, 0.5 + contrast / 2, 0.5 - contrast / 2]
    hall = [probability, (1 - probability) / 2, (1 - probability) / 2]
    bed = [bath[0], bath[2], bath[1]]
    scores = np.log(np.repeat([bath, hall, bed, bath], [200, hall_s, bed_s, 200 - bed_s], axis=0))
    found = Routing().untimed(
        room.repeat(5), scores, HOME, np.full(len(room), moved_g), np.zeros(5 * len(room), bool)
    )
    assert found.tolist() == ((room.repeat(5) == 0) & found.any()).tolist()
    return found.any()


@pytest.mark.parametrize(
    ("hall_s", "probability", "moved_g", "untimed"),
    [
        (5, 0.2, 0.2, True),
        (5, 0.5, 0.05, True),
        (5, 0.99, 0.02, True),
        (5, 0.2, 0.4, False),
        (5, 0.8, 0.06, False),
        (1, 0.8, 0.4, True),
    ],
)
def test_crossing_is_untimed_if_too_quick_or_at_rest_or_both_doubtful_and_seated(
    hall_s, probability, moved_g, untimed
):
    assert is_untimed(hall_s, probability, moved_g) == untimed


def test_doubtful_crossing_is_untimed_if_the_minutes_on_each_side_sound_alike():
    assert not is_untimed(5, 0.4, 0.2)
    assert is_untimed(5, 0.4, 0.2, contrast=0.3)
    assert is_untimed(5, 0.4, 0.2, bed_s=20)


def test_plain_crossing_is_timed_on_the_briefest_and_gentlest_errand():
    assert not is_untimed(5, 0.92, 0.04, bed_s=5)
    assert is_untimed(5, 0.8, 0.04, bed_s=5)


@pytest.mark.parametrize("hall_s", [4, 9, 25])
def test_doors_are_put_where_the_scores_change_however_long_the_crossing(hall_s):
    truth = np.repeat([1, 0, 2], [40, hall_s, 40])
    scores = 8.0 * np.eye(3)[truth]
    room, _ = Routing().follow(scores, HOME, np.ones(len(truth)), [(0, 5 * len(truth))])
    assert room.tolist() == truth.repeat(5).tolist()


def test_crossing_between_unclear_rooms_has_less_confidence():
    truth = np.repeat([1, 0, 2], [40, 6, 40])

    def confidence_in_hall(rooms_lead):
        scores = np.diag([8.0, rooms_lead, rooms_lead])[truth]
        _, confidence = Routing().follow(scores, HOME, np.ones(len(truth)), [(0, 5 * len(truth))])
        return confidence[5 * 43]

    assert 0 < confidence_in_hall(1) < confidence_in_hall(8) - 0.1 < 0.9
