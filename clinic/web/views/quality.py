"""How well someone's bands and gateways worked: all of their days that a blinded member sees."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from clinic.models import Window
from clinic.web.dates import LATEST, RangeForm
from clinic.web.views.common import paged, participant_or_404, show
from medstate.usability import EXCLUDED


@require_safe
def quality(request: HttpRequest, pk: int) -> HttpResponse:
    person, form = participant_or_404(request, pk, needs=None), RangeForm(request.GET)
    last = (form.is_valid() and form.cleaned_data["last"]) or LATEST
    days = person.days.filter(date__lte=last).order_by("-date")
    rows = paged(request, days.values_list("pk", flat=True), 14)
    windows = Window.objects.filter(day__in=list(rows)).order_by("-day__date", "start")
    fields = "day__date", "start", "end", "observed_s", "worn_s", "gateways", "fault"
    shown = [
        {
            **window,
            "worn": sorted(window["worn_s"].items()),
            "health": sorted(
                window["gateways"].items(), key=lambda one: (one[1]["status"], one[0])
            ),
            # The reason for an exclusion is typed by staff who may know the state.
            "unusable": "Excluded"
            if window["fault"] == EXCLUDED
            else window["unusable_reason"] or window["finding__drift"],
        }
        for window in windows.values(*fields, "unusable_reason", "finding__drift")
    ]
    return show(request, "participant/quality", person=person, form=form, rows=rows, windows=shown)
