"""How often the 95% interval of an endpoint's change holds the truth, in made-up people.

python -m benchmarks.endpoints
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.states.durations import FIRST_DAY, Walker
from medstate.course import Course
from medstate.endpoints import DURATION, RATE, Period, Subject, endpoints_of
from medstate.measures import measure
from medstate.rules import Rules

PEOPLE = 300
WALKER = Walker(days=14, crossings=8, changes_on_day=7, lasting_slowdown=0.2, lasting_activity=0.9)
TRUE_PERCENT = {DURATION: 20, RATE: -10}


def main() -> None:
    rows = []
    for seed in range(PEOPLE):
        history = WALKER.history("P", np.random.default_rng(seed))
        subject = Subject(Course.of(list(measure(history, Rules()))), FIRST_DAY)
        for days in (3, 7):
            before = Period("before", 7 - days, 6, 3, 8)
            after = replace(before, name="after", first_day=7, last_day=6 + days)
            for one in endpoints_of(subject, [before, after]):
                if effect := one.effect:
                    holds = effect.low < TRUE_PERCENT[one.measure] < effect.high
                    rows.append((one.measure, days, effect.percent, holds, effect.is_clear))
    table = pd.DataFrame(rows, columns=["measure", "days", "percent", "holds the truth", "clear"])
    groups = table.groupby(["measure", "days"])
    print(groups.mean().assign(people=groups.size()).round(3))


if __name__ == "__main__":
    main()
