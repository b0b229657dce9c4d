"""The forms for what staff write down. They are used with the home's time zone active."""

from datetime import datetime, timedelta
from typing import Any, ClassVar

from django import forms
from django.utils import timezone

from clinic.models import Dose, ExcludedPeriod, Participant, RecordedState, TreatmentChange
from clinic.web.dates import DateField, today_of
from clinic.web.forms.fields import ClockTimesField, TimeField, as_shown

_LONGEST_PERIOD = timedelta(366)
_PLANNED_DAYS = 31  # a change may be agreed at the visit, and start later


class RecordForm(forms.ModelForm):
    title: ClassVar[str]
    noun: ClassVar[str]
    for_controls: ClassVar[bool] = False

    def __init__(self, person: Participant, data: Any = None, instance: Any = None) -> None:
        instance = instance or self._meta.model(participant=person)
        super().__init__(data, instance=instance, label_suffix="")
        self.person = person
        self.others = self._meta.model.objects.filter(participant=person).exclude(pk=instance.pk)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        for name, stored in self.initial.items():
            # The form shows whole minutes. A time that was left alone keeps its seconds.
            if isinstance(stored, datetime) and self[name].data == as_shown(stored):
                values[name] = stored
                self.errors.pop(name, None)
        if not self.errors:
            if self.others.filter(**values).exists():
                raise forms.ValidationError("That is already recorded.")
            self.check(**values)
        return values

    def check(self, **values: Any) -> None:
        raise NotImplementedError


class ChangeForm(RecordForm):
    title, noun = "Changes of treatment", "a change of treatment"
    date = DateField()
    note = forms.CharField(label="What changed", max_length=500)
    usual_doses = ClockTimesField(
        "New times of levodopa", "Like 08:00 12:30. Leave it empty if they stay the same."
    )
    renews_baseline = forms.BooleanField(
        label="Renew the baseline from the next day",
        help_text="The 14 usable days after it become what is usual. A slowdown that is already "
        "there then raises no alert, and later days cannot be compared with earlier ones.",
        required=False,
    )

    class Meta:
        model = TreatmentChange
        fields = TreatmentChange.FACTS

    def check(self, **values: Any) -> None:
        if values["date"] > today_of(self.person) + timedelta(_PLANNED_DAYS):
            self.add_error("date", f"That is more than {_PLANNED_DAYS} days ahead.")
        elif values["date"].year < 2000:
            self.add_error("date", "The year must be 2000 or later.")
        elif self.others.filter(date=values["date"]).exists():
            self.add_error("date", "That day already has a change. Add to its note instead.")


class DoseForm(RecordForm):
    title, noun = "Doses", "a dose"
    time = TimeField("Taken at")
    drug = forms.CharField(
        max_length=100,
        required=False,
        help_text="Empty means levodopa. On a day with a recorded dose of levodopa, the usual "
        "times are not assumed, so enter all of that day's.",
    )
    dose_mg = forms.FloatField(label="Dose, mg", min_value=0, max_value=100_000, required=False)

    class Meta:
        model = Dose
        fields = Dose.FACTS

    def check(self, **values: Any) -> None:
        if values["time"] > timezone.now():
            self.add_error("time", "That time has not come yet.")


class PeriodForm(RecordForm):
    start = TimeField("From")
    end = TimeField("Until")

    def check(self, **values: Any) -> None:
        if values["end"] <= values["start"]:
            self.add_error("end", "The end must be after the start.")
        elif values["end"] - values["start"] > _LONGEST_PERIOD:
            self.add_error("end", "A period lasts at most a year.")


class StateForm(PeriodForm):
    title, noun = "ON and OFF periods", "an ON or OFF period"

    class Meta:
        model = RecordedState
        fields = RecordedState.FACTS

    def check(self, **values: Any) -> None:
        start, end, state = values["start"], values["end"], values["state"]
        opposite = self.others.filter(start__lt=end, end__gt=start).exclude(state=state).first()
        super().check(**values)
        if self.errors:
            return
        if end > timezone.now():
            self.add_error("end", "That time has not come yet.")
        elif opposite:
            since, until = (timezone.localtime(one) for one in (opposite.start, opposite.end))
            raise forms.ValidationError(
                f"{opposite.state} is recorded from {since:%d %b %H:%M} until "
                f"{until:%d %b %H:%M}. Correct that period first."
            )


class ExcludedForm(PeriodForm):
    title, noun, for_controls = "Excluded periods", "an excluded period", True

    class Meta:
        model = ExcludedPeriod
        fields = ExcludedPeriod.FACTS
        help_texts = {"reason": "Such as a holiday. Each window that it touches is left out."}


FORMS: dict[str, type[RecordForm]] = {
    "changes": ChangeForm,
    "doses": DoseForm,
    "states": StateForm,
    "excluded": ExcludedForm,
}
