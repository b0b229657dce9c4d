"""A walk: the band that is worn for it, its clock, and what the phone sends."""

from typing import Any

from django import forms

from clinic.models import Walk
from clinic.web.forms.fields import NamesField
from localisation.home import MAX_NAME_LENGTH
from localisation.walk import Tap

MAX_TAPS, LONGEST_H = 5000, 6
_EARLIEST_MS, _LATEST_MS = 946_684_800_000, 4_102_444_800_000  # the years 2000 and 2100
_YEAR_S = 366 * 86_400
_SPARE = "spare"


class BandForm(forms.Form):
    wearables = NamesField(
        "The band that you wear",
        widget=forms.TextInput,
        max_length=210,
        help_text="As the recordings name it. A spare one or a resident's will do; for two, "
        "put a comma between them.",
    )


class ClockForm(BandForm):
    typed_offset_s = forms.FloatField(
        label="Its clock is ahead by, s",
        min_value=-_YEAR_S,
        max_value=_YEAR_S,
        required=False,
        help_text="Negative if the recording is behind the phone. Empty lets the signals tell.",
    )

    def __init__(self, data: Any, walk: Walk) -> None:
        whose = _SPARE if walk.on_spare_band else walk.lender_id
        super().__init__(data, initial=vars(walk) | {"whose": whose})
        self.residents = {str(one.pk): one for one in walk.home.participants.order_by("code")}
        if whose or walk.has_namesake_bands():
            theirs = {pk: f"{one}'s" for pk, one in self.residents.items()}
            self.fields["whose"] = forms.ChoiceField(
                label="Whose band it is",
                choices={"": "Choose", **theirs, _SPARE: "A spare one"},
                required=False,
            )
            self.order_fields(["wearables", "whose"])

    def clean(self) -> dict[str, Any]:
        whose = self.cleaned_data.pop("whose", "")
        band = {"lender": self.residents.get(whose), "on_spare_band": whose == _SPARE}
        return self.cleaned_data | band


class TapsForm(forms.Form):
    revision = forms.IntegerField(min_value=0, max_value=10**9)
    finished = forms.BooleanField(required=False)
    taps = forms.JSONField(required=False, max_length=MAX_TAPS * (MAX_NAME_LENGTH + 20))

    def clean_taps(self) -> list[Tap]:
        taps = self.cleaned_data["taps"] or []
        if not isinstance(taps, list) or len(taps) > MAX_TAPS or not all(map(_is_tap, taps)):
            raise forms.ValidationError("The taps cannot be read. Is the phone's date right?")
        times = [ms for ms, _ in taps]
        if times != sorted(times) or (times and times[-1] - times[0] > LONGEST_H * 3_600_000):
            raise forms.ValidationError(
                f"A walk lasts at most {LONGEST_H} hours. Undo the late taps, and finish this one."
            )
        return [(ms, room) for ms, room in taps]


def _is_tap(tap: Any) -> bool:
    match tap:
        case [int(ms), str(room)]:
            named = len(room) <= MAX_NAME_LENGTH and room.isprintable()
            return named and _EARLIEST_MS <= ms < _LATEST_MS
    return False
