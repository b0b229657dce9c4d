"""The page on which a data manager withdraws a participant, and erases them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from clinic import acting
from clinic.models import Sheet, Upload
from clinic.services import consent as service
from clinic.web.forms.consent import ErasureForm, WithdrawalForm
from clinic.web.views.common import (
    form_view,
    participant_or_404,
    posted,
    reporting,
    require_reason,
    show,
    user_of,
)

_UNREAD = (Upload.State.RECEIVING, Upload.State.CHECKING, Upload.State.REFUSED)


@form_view
def consent(request: HttpRequest, pk: int) -> HttpResponse:
    person = participant_or_404(request, pk, "manage")
    require_reason(request)
    erasing = "erase" in request.POST
    withdrawal = WithdrawalForm(None if erasing else posted(request), person)
    erasure = ErasureForm(request.POST if erasing else None, person)
    if withdrawal.is_valid():
        service.withdraw(person, withdrawal.cleaned_data["withdrawn"])
        messages.success(request, "Saved.")
        return redirect("consent", pk)
    if erasure.is_valid():
        with reporting(request, f"{person} was erased. The study's results are being made again."):
            service.erase(person, user_of(request), acting.reason())
        return redirect("audit", person.study_id)
    return show(
        request,
        "participant/consent",
        person=person,
        withdrawal=withdrawal,
        erasure=erasure,
        taught=service.localisers_taught_by(person),
        snapshots=person.snapshots.filter(voided_at=None).order_by("pk"),
        sheets=person.study.sheets.filter(state=Sheet.State.WAITING).count(),
        unread=person.study.uploads.filter(state__in=_UNREAD, participant=None).count(),
    )
