"""Exports, snapshots and the periods of endpoints."""

from django import forms

from clinic.exports.files import FORMATS
from clinic.models import AnalysisPeriod
from clinic.web.forms.fields import NameField

_FORMATS = [(name, format.title) for name, format in FORMATS.items()]


class _Pseudonymous(forms.Form):
    pseudonymous = forms.BooleanField(
        label="Replace codes and shift dates",
        help_text="In the same way every time. Free text is left out. It is still personal data.",
        required=False,
    )


class ExportForm(_Pseudonymous):
    format = forms.ChoiceField(choices=_FORMATS)
    field_order = ["format"]


class SnapshotForm(_Pseudonymous):
    name = NameField("Name", 100, help_text="Like Interim 1. Name no participant.")
    formats = forms.MultipleChoiceField(
        choices=_FORMATS, initial=list(FORMATS), widget=forms.CheckboxSelectMultiple
    )
    even_if_behind = forms.BooleanField(label="Even if results are out of date", required=False)
    field_order = ["name", "formats"]


class PeriodForm(forms.ModelForm):
    name = NameField("Name", 100, help_text="Like Baseline, or Week 12.")

    class Meta:
        model = AnalysisPeriod
        fields = ("name", "first_day", "last_day", "min_valid_days", "min_usable_h")
