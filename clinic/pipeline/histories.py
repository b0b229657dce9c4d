"""A study's stored rows, as the histories that its findings are made from."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from clinic import queries
from clinic.models import LongCrossing, Participant, Setup, Study, Window
from medstate.history import History, Spell


def people_of(study: Study) -> list[Participant]:
    return sorted(study.participants.select_related("home"), key=lambda person: person.code)


def control_of(person: Participant, people: list[Participant]) -> Participant | None:
    """Return a patient's partner if that is a control in their home, or else any control there."""
    if person.group != Participant.Group.PD:
        return None
    controls = [
        p for p in people if p.group == Participant.Group.HC and p.home_id == person.home_id
    ]
    return min(controls, key=lambda one: one.pk != person.partner_id, default=None)


def history_of(
    person: Participant, control: Participant | None, pairs: Callable[[Setup], list[str]]
) -> History:
    spells = []
    for setup in person.home.setups.all():
        for localiser in (
            None,
            *setup.localisers.exclude(accepted_at=None).defer("report").order_by("pk"),
        ):
            days = {"day__participant": person, "day__setup": setup, "day__localiser": localiser}
            windows = queries.frame(
                Window.objects.filter(**days),
                *("start", "end", "observed_s", "unfamiliar_s", "worn_s", "gateways"),
                *("room_s", "fault", "unusable_reason", "day__date"),
            )
            if len(windows):
                crossings = pd.concat(
                    [
                        queries.transitions_of(person, day__setup=setup, day__localiser=localiser),
                        queries.crossings(LongCrossing.objects.filter(**days)),
                    ]
                ).sort_values("start", ignore_index=True)
                spells.append(Spell(windows, crossings, pairs(setup), setup.why_untimed(localiser)))
    return replace(
        queries.treatment_of(person),
        spells=spells,
        states=queries.states_of(person),
        excluded=list(person.excluded.values_list("start", "end", "reason")),
        control=control.code if control else "",
    )
