from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from benchmarks.localiser.folds import simulate_walk
from localisation import catalogue
from localisation.fusion import weights
from localisation.fusion.method import splits
from localisation.fusion.statistics import STATISTICS, describe, window_statistics
from localisation.grid import MEAN
from localisation.localiser import Lesson
from localisation.track import UNKNOWN
from medstate.simulation import Person, bungalow

PERSON = Person("HC1", bungalow())


@pytest.fixture(scope="module")
def walk():
    return simulate_walk(PERSON, minutes=8, wrists=1)


@given(arrays(int, 50, elements=st.integers(-120, -30)).filter(np.ptp))
def test_the_eleven_statistics_are_scipys(x):
    lower, upper = np.percentile(x, [25, 75])
    expected = [x.mean(), np.median(x), x.var(), x.std(), x.min(), x.max(), lower, upper]
    expected += [stats.iqr(x), stats.skew(x), stats.kurtosis(x)]
    assert len(STATISTICS) == 11
    np.testing.assert_allclose(describe(x.astype(float)), expected, atol=1e-9)


def test_a_window_is_ten_seconds_around_its_frame(walk):
    grid = walk.grid.between(walk.grid.start, walk.grid.start + 250)
    rssi_dbm = np.full_like(grid.rssi_dbm, np.nan)
    rssi_dbm[:, 0, 0] = -80
    rssi_dbm[::5] = np.nan  # packets come at 4 Hz, and a step with none is not a silence
    rssi_dbm[107, 0, 0] = -50
    found = window_statistics(replace(grid, start=0, rssi_dbm=rssi_dbm), 1)["rssi"]
    heard, silent = found.reshape(10, -1, 11)[:, :2].swapaxes(0, 1)
    assert heard[:, STATISTICS.index("maximum")].tolist() == [-80] * 3 + [-70] * 2 + [-80] * 5
    assert (heard[:, STATISTICS.index("minimum")] == -80).all()
    assert silent[0].tolist() == [-120, -120, 0, 0, -120, -120, -120, -120, 0, 0, 0]


def test_weights_follow_the_papers_equations():
    room = np.array([0, 0, 0, 1])
    probability = np.eye(2)[[[0, 0, 0, 1], [0, 1, 1, 1]]]
    assert weights.by_accuracy(probability, room).tolist() == [[1], [0.5]]
    assert weights.by_detection_rate(probability, room).tolist() == [[0.25, 0.75], [0.75, 0.75]]
    assert weights.weighted(probability, np.array([[3], [1]]))[1].tolist() == [0.75, 0.25]


@pytest.mark.parametrize("seed", range(3))
def test_the_genetic_algorithm_finds_a_narrow_optimum(seed):
    # Both windows are right only if the first weight is 2 to 2.1 times the second.
    lead = np.array([[0.1, -0.1], [-0.2, 0.21]])
    probability = np.stack([0.5 + lead, 0.5 - lead], axis=2)
    (first,), (second,) = weights.by_genetic_algorithm(probability, np.array([0, 0]), seed)
    assert 2 < first / second < 2.1
    assert 0 < second < first <= 1


@given(st.lists(st.sampled_from([10, 20, 40]), min_size=1, max_size=12))
def test_no_window_is_judged_by_a_model_that_saw_its_readings(sizes):
    lesson = np.repeat(range(len(sizes)), sizes)
    room = np.concatenate([np.repeat([0, 1], size // 2) for size in sizes])
    folds = list(splits(lesson, room, 10))
    assert sorted(np.concatenate([tested for _, tested in folds])) == list(range(len(lesson)))
    for taught, tested in folds:
        if len(sizes) > 1:
            assert not set(lesson[taught]) & set(lesson[tested])
        else:
            assert np.abs(taught[:, None] - tested).min() == 2


@pytest.mark.parametrize("name", ["accuracy-lda", "stack-svm-lda"])
def test_rooms_may_each_be_labelled_on_a_separate_occasion(walk, name):
    lessons = [
        Lesson(
            walk.grid, replace(walk.labels, room=np.where(walk.labels.room == one, one, UNKNOWN))
        )
        for one in range(len(PERSON.plan.home.rooms))
    ]
    track = catalogue.train(PERSON.plan.home, lessons, name).locate(walk.grid)
    assert (track.room == walk.room).mean() > 0.65


def test_a_forest_that_only_memorises_noise_earns_little_weight(walk):
    noise = np.random.default_rng(0).normal(1, 0.2, walk.grid.acceleration_g.shape)
    method = catalogue.METHODS["accuracy-rf"]()
    method.trees, method.folds = 10, 5
    method.fit(PERSON.plan.home, [Lesson(replace(walk.grid, acceleration_g=noise), walk.labels)], 0)
    assert method.choices()["accel"] < 0.4 < 0.6 < method.choices()["rssi"]


@pytest.mark.parametrize("name", ["accel-lda", "early-lda", "ga-lda", "stack-svm-knn"])
def test_acceleration_is_used_where_it_alone_tells_the_room(walk, name):
    def telling(lesson):
        felt = np.random.default_rng(0).normal(0, 0.02, lesson.grid.acceleration_g.shape)
        felt[:, 0, MEAN, 0] += 1 + lesson.room
        deaf = np.random.default_rng(len(felt)).normal(-80, 3, lesson.grid.rssi_dbm.shape)
        grid = replace(lesson.grid, acceleration_g=felt, rssi_dbm=deaf.astype(np.float32))
        return Lesson(grid, lesson.labels)

    unseen = telling(simulate_walk(PERSON, minutes=5, seed=1, wrists=1))
    track = catalogue.train(PERSON.plan.home, [telling(walk)], name).locate(unseen.grid)
    assert (track.room == unseen.room).mean() > 0.65
