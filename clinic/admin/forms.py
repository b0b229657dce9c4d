"""What a reviewer types. Times are seconds from the labels' zero, as ELAN shows them."""

from typing import Any

from django import forms

from clinic.models import Labels
from localisation import intervals
from localisation.home import find_name
from localisation.intervals import Interval

_LONGEST_S = 366 * 86_400


def _seconds(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=-_LONGEST_S, max_value=_LONGEST_S)


class IntervalForm(forms.Form):
    """Changes the interval `old`, or adds one."""

    start_s = _seconds("Start, s")
    end_s = _seconds("End, s")
    room = forms.ChoiceField()

    def __init__(self, data: Any, labels: Labels, old: Interval | None) -> None:
        self.labels, self.old, self.zero_ms = labels, old, labels.label_set.zero_ms
        rooms = labels.label_set.home.rooms
        initial = old and {
            "start_s": (old[0] - self.zero_ms) / 1000,
            "end_s": (old[1] - self.zero_ms) / 1000,
            "room": find_name(old[2], rooms),
        }
        super().__init__(data, initial=initial)
        choices = [("", "Choose"), *((room, room) for room in rooms)]
        self.fields["room"] = forms.ChoiceField(choices=choices)
        if old:
            self.fields["everywhere"] = forms.BooleanField(
                label=f"Rename every {old[2]}", required=False
            )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and values["end_s"] - values["start_s"] < 0.001:
            self.add_error("end_s", "The end must be after the start.")
        return values

    def edited(self, *, removing: bool) -> tuple[list[Interval], str]:
        """Return all the intervals as they would be, and the change in words."""
        new = None
        if not removing:
            edges = (
                self.zero_ms + round(1000 * self.cleaned_data[n]) for n in ("start_s", "end_s")
            )
            new = next(edges), next(edges), self.cleaned_data["room"]
        before, after = (one and self._words(one) for one in (self.old, new))
        words = f"{before} became {after}" if before and after else f"{after} was added"
        rows = intervals.edited(self.labels.intervals, self.old, new)
        if self.old and new and self.cleaned_data["everywhere"]:
            names = {self.old[2]: new[2]}
            rows = intervals.tidied((*span, names.get(room, room)) for *span, room in rows)
            words += f", and all of {self.old[2]} became {new[2]}"
        return rows, words if after else f"{before} was removed"

    def _words(self, interval: Interval) -> str:
        start_s, end_s = ((ms - self.zero_ms) / 1000 for ms in interval[:2])
        return f"{interval[2]} from {start_s:.1f} to {end_s:.1f} s"


class ShiftForm(forms.Form):
    by_s = _seconds("Move all by, s")


class DecisionForm(forms.Form):
    reason = forms.CharField(max_length=500, required=False, help_text="Needed to reject.")


class LabelsFileForm(forms.Form):
    file = forms.FileField(max_length=500)

    def __init__(self, studies: Any, *args: Any) -> None:
        super().__init__(*args)
        self.fields["study"] = forms.ModelChoiceField(studies, empty_label=None)
