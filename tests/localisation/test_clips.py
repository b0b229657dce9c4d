from dataclasses import replace

import numpy as np

from benchmarks.localiser.folds import simulate_walk
from localisation.clips import Clips, Reel, Variation
from localisation.track import UNKNOWN
from medstate.simulation import Person, bungalow

PLAN = bungalow()
HOME = PLAN.home
IS_HUB = np.isin(HOME.rooms, HOME.hubs)


def walk():
    return simulate_walk(Person("HC1", PLAN), minutes=5, wrists=1)


def test_a_crossing_that_the_labels_skip_is_not_learnt_as_a_room():
    lesson = walk()
    room = lesson.labels.room.copy()
    first = np.flatnonzero(IS_HUB[room[1:]] & ~IS_HUB[room[:-1]])[2] + 1
    stop = first + np.argmin(IS_HUB[room[first:]])
    room[first:stop] = room[stop]
    sound = Reel.of([lesson], HOME)
    skipped = Reel.of([replace(lesson, labels=replace(lesson.labels, room=room))], HOME)
    changed = sound.room != skipped.room
    assert changed.sum() >= stop - first
    assert (skipped.room[changed] == UNKNOWN).all()


def test_slower_hubs_fill_more_of_a_clip():
    def hub_share(slowdown):
        variation = Variation(hub_slowdowns=(slowdown,))
        clips = Clips(Reel.of([walk()], HOME), IS_HUB, variation, np.random.default_rng(0))
        _, room = clips.draw(200, 60)
        return IS_HUB[room[room != UNKNOWN]].mean()

    assert hub_share(3) > 1.5 * hub_share(1)
