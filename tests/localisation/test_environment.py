from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from localisation.environment import experiment, quadruplets, simulation
from localisation.environment.samples import Samples, read_readings, to_dbm
from localisation.errors import InputError

HEADER = "series,tag,position,antenna,rssi,environment\n"
CHANCES = st.sampled_from([0, 0.1, 0.4, 0.6, 0.8, 1])


def test_counts_become_dbm():
    np.testing.assert_allclose(to_dbm(np.array([0, 150])), [30.84, -63.96])


def test_the_fourteen_features():
    dbm = np.array([[[-60, -63], [-64, -67]] * 3], float)
    (features,) = Samples(pd.DataFrame(), dbm).features()
    readings = [-63.5, -60, -67, np.sqrt(63.5**2 + 2.5**2), 2.5, -63.5]
    np.testing.assert_allclose(features, readings + [3] * 4 + [4] * 4)


def test_four_tags_are_chosen_by_their_means():
    mean_dbm, rng = -np.arange(60.0, 81), np.random.default_rng(0)
    chosen = {
        s: set(mean_dbm[quadruplets.choose(mean_dbm, s, rng)]) for s in quadruplets.SELECTIONS
    }
    assert chosen["highest mean"] == {-60, -61, -62, -63}
    assert chosen["lowest mean"] == {-77, -78, -79, -80}
    assert chosen["35th percentile"] == {-71, -72, -73, -74}
    assert len(chosen["random"]) == 4


@given(arrays(float, 4, elements=CHANCES))
def test_the_majority_decides_and_the_mean_breaks_a_tie(probability):
    votes = (probability > 0.5).sum()
    expected = round(probability.mean(), 6) > 0.5 if votes == 2 else votes > 2
    assert quadruplets.says_hall(probability) == expected


def test_the_rank_score_prefers_what_is_often_right():
    scores = quadruplets.rank_score(np.array([1, 0.95, 0.3]), np.array([2, 30, 30]))
    assert scores[1] > scores[0] > 0 > scores[2]
    assert scores[0] == pytest.approx(0.6 * np.log(2))


@given(arrays(float, (6, 5), elements=CHANCES | st.just(np.nan)), st.booleans())
def test_ranking_agrees_with_voting_set_by_set(probability, is_hall):
    table, expected = pd.DataFrame(probability, list("abcdef")), {}
    for tags in combinations(table.index, 4):
        heard = table.loc[list(tags)].dropna(axis=1).to_numpy().T
        if len(heard):
            right = [quadruplets.says_hall(series) == is_hall for series in heard]
            expected[tags] = np.mean(right), len(heard)
    ranked = quadruplets.rank(table, is_hall)
    assert {tuple(row[:4]): tuple(row[4:6]) for row in ranked.to_numpy()} == expected
    assert ranked.rank_score.is_monotonic_decreasing


def test_with_no_reflection_the_simulation_is_free_space():
    space, tag_m = simulation.Space("hall", (20, 10, 3), reflection=0), np.array([1.0, 5, 1])
    gain_db = simulation.gain_db(space, tag_m, np.array([[2.0, 5, 1], [11, 5, 1]]))
    np.testing.assert_allclose(gain_db, [0, -20], atol=1e-9)


def test_a_wall_cancels_a_wave_that_runs_along_it():
    space = simulation.Space("hall", (1e5, 1e5, 1e5), reflection=-1)
    near_the_floor_m = np.array([[5e4, 5e4, 0.01], [5e4 + 3, 5e4, 0.01]])
    assert simulation.gain_db(space, *near_the_floor_m) < -50


def test_series_with_no_label_are_classified_and_teach_nothing(monkeypatch):
    monkeypatch.setattr(quadruplets, "MOST_TAGS", 10)
    readings = simulation.simulate(series=30)
    unknown = readings.series.str.endswith(("1", "2", "3"))
    hidden = readings.assign(environment=readings.environment.mask(unknown, ""))
    tables, without = (experiment.run(Samples.of(one)) for one in (hidden, readings[~unknown]))
    pd.testing.assert_frame_equal(tables["quadruplets"], without["quadruplets"])
    answers = tables["predictions"].query("selection == '35th percentile'")
    assert len(answers) == 3 * 18
    assert (answers.predicted == answers.series.str[:-4]).mean() > 0.7
    assert len(tables["accuracy"]) == 3 * 5
    assert tables["accuracy"].query("selection == 'single tag'").accuracy.between(0.6, 0.9).all()


def test_simulated_readings_stay_marked_when_they_are_read_back(tmp_path):
    simulation.simulate(series=1).to_csv(file := tmp_path / "readings.csv", index=False)
    assert read_readings(file).simulated.all()
    file.write_text(HEADER + "s,t,1,1,150,hall")
    assert not read_readings(file).simulated.any()


def test_a_tag_that_missed_a_reading_gives_no_sample(tmp_path):
    rows = [f"one,{t},{p},{a},150,Hall\n" for t in "AB" for p in range(1, 7) for a in (1, 2)]
    (file := tmp_path / "readings.csv").write_text(HEADER + "ONE,a,1,1,152,\n" + "".join(rows[:-1]))
    samples = Samples.of(read_readings(file))
    assert samples.about.to_numpy().tolist() == [["ONE", "a", "hall"]]
    np.testing.assert_allclose(samples.dbm[0, 0], to_dbm(np.array([151, 150])))
    with pytest.raises(InputError, match="the corridor has 0"):
        experiment.run(samples)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("s,t,7,1,150,hall", "line 2: position '7' is not a number from 1 to 6"),
        ("s,t,1,1.5,150,hall", "antenna '1.5' is not a whole number"),
        ("s,t,1,1,-70,hall", "name the column dbm"),
        ("s,t,1,1,150,garden", "is not one of 'corridor, hall'"),
        ("s,t,1,1,150,hall\ns,t,2,1,150,corridor", "line 3: environment 'corridor' differs"),
        ("s,t,1,1,150,hall", "no tag was read by 2 antennas at all 6 positions"),
        ("", "no tag was read"),
    ],
)
def test_bad_readings_are_refused_with_the_cause(tmp_path, rows, cause):
    (file := tmp_path / "readings.csv").write_text(HEADER + rows)
    with pytest.raises(InputError, match=cause):
        Samples.of(read_readings(file))
