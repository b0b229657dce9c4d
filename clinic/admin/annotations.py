"""The queue of labels, and the page on which one set is corrected and approved."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, When
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from clinic.admin import importing
from clinic.admin.base import ReviewAdmin, subject_of
from clinic.admin.forms import DecisionForm, IntervalForm, ShiftForm
from clinic.models import Comparison, Disagreement, Labels, LabelSet
from clinic.services import labels as service
from clinic.services.label_faults import faults_of
from clinic.web.downloads import eaf_download
from clinic.web.pages.review import predicted
from clinic.web.views.common import note_exported, posted, reporting, require, user_of
from localisation import intervals
from localisation.errors import InputError


class StatusFilter(admin.SimpleListFilter):
    title, parameter_name = "status", "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return Labels.Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(status=self.value()) if self.value() else queryset


@admin.register(LabelSet)
class AnnotationAdmin(ReviewAdmin):
    study_path = "home__study"
    heading = "Annotations, those that most need review first"
    list_display = ("name", "subject", "latest_status", "worst_disagreement")
    list_filter = (StatusFilter,)
    list_select_related = ("home__study", "participant", "walk__home")
    search_fields = ("name", "home__name", "participant__code")
    sortable_by = ()

    def pages(self) -> dict[str, tuple[str, Callable[..., Any]]]:
        return {
            "add": ("add/", lambda request: importing.send(self, request)),
            "preview": ("add/<int:pk>/", lambda request, pk: importing.preview(self, request, pk)),
            "change": ("<int:pk>/", self.review),
            "elan": ("<int:pk>/elan/", self.elan),
        }

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        latest = Labels.objects.filter(label_set=OuterRef("pk")).order_by("-version")
        own = Q(comparison__first__label_set=OuterRef("pk"))
        own |= Q(comparison__second__label_set=OuterRef("pk"))
        worst = Disagreement.objects.filter(own, settled_by=None).order_by("-stake_s")
        rows = (
            super()
            .get_queryset(request)
            .annotate(
                status=Subquery(latest.values("status")[:1]),
                stake_s=Subquery(worst.values("stake_s")[:1]),
                makes_transition=Subquery(worst.values("makes_transition")[:1]),
            )
        )
        waiting = Case(When(status=Labels.Status.SUBMITTED, then=0), default=1)
        return rows.order_by(F("stake_s").desc(nulls_last=True), waiting, "-pk")

    @admin.display(description="labels of")
    def subject(self, row: Any) -> str:
        return subject_of(row)

    @admin.display(description="latest version")
    def latest_status(self, row: Any) -> str:
        return Labels.Status(row.status).label

    @admin.display(description="worst open disagreement")
    def worst_disagreement(self, row: Any) -> str:
        if row.stake_s is None:
            return "None is open"
        return Disagreement(stake_s=row.stake_s, makes_transition=row.makes_transition).effect

    def review(self, request: HttpRequest, pk: int) -> HttpResponse:
        label_set = self.found(request, pk)
        latest = label_set.latest()
        shown = label_set.versions.filter(version=_number(request, "version")).first() or latest
        rows, action = intervals.tidied(shown.intervals), request.POST.get("action")
        position = _number(request, "edit")
        old = rows[position] if position is not None and position < len(rows) else None
        interval = IntervalForm(posted(request) if action == "save" else None, shown, old)
        shift = ShiftForm(posted(request) if action == "shift" else None)
        decision = DecisionForm(posted(request) if action in ("approve", "reject") else None)
        if action and not any(form.errors for form in (interval, shift, decision)):
            with reporting(request, _DONE.get(action, "Saved as a new version, to be approved.")):
                if request.POST.get("seen") != f"{shown.pk} {shown.status}":
                    raise InputError(service.CHANGED_MEANWHILE)
                self._act(request, action, shown, interval, shift, decision)
            return redirect(request.path + _keeping_place(request))

        pairs = Comparison.objects.filter(
            Q(first__label_set=label_set) | Q(second__label_set=label_set) | Q(result=label_set)
        )
        timeline = self.timeline(request, shown, _number(request, "from"), around=old)
        return self.show(
            request,
            "annotation",
            label_set.home,
            title=f"{label_set}: {subject_of(label_set)}",
            labels=shown,
            is_open=shown == latest and latest.status != Labels.Status.WITHDRAWN,
            versions=label_set.versions.select_related("author", "reviewer").order_by("-version"),
            in_force=label_set.versions.in_force().first(),
            faults=faults_of(label_set, rows),
            comparisons=pairs.select_related("first__label_set", "second__label_set"),
            timeline=timeline,
            interval=interval,
            shift=shift,
            decision=decision,
        )

    def _act(
        self,
        request: HttpRequest,
        action: str,
        labels: Labels,
        interval: IntervalForm,
        shift: ShiftForm,
        decision: DecisionForm,
    ) -> None:
        user = user_of(request)
        if decision.is_bound:
            require(request, labels.label_set.home.study, "review")
            reason = decision.cleaned_data["reason"]
            service.review(labels, user, approved=action == "approve", reason=reason)
        elif shift.is_bound:
            if labels.label_set.is_taps:
                raise InputError("Give the clock's offset on the walk's page.")
            by_s = shift.cleaned_data["by_s"]
            rows = intervals.shifted(labels.intervals, round(1000 * by_s))
            service.edit(labels, rows, f"All were moved by {by_s:+g} s", user)
        else:
            service.edit(labels, *interval.edited(removing=not interval.is_bound), user)

    def elan(self, request: HttpRequest, pk: int) -> FileResponse:
        label_set = self.found(request, pk)
        if request.GET.get("track") == "predicted":
            if label_set.participant:
                require(request, label_set.home.study, "see_results")
            kind, rows = "predicted", predicted(label_set.latest())
        else:
            kind, rows = "approved", get_object_or_404(label_set.versions.in_force()).intervals
        if not rows:
            raise Http404
        if label_set.participant:
            note_exported(request, label_set.participant)
        zero_ms = min(label_set.zero_ms, rows[0][0])
        return eaf_download(label_set.home, str(label_set.subject), kind, rows, zero_ms)


_DONE = {
    "approve": "Approved. The home is being trained again, for a new acceptance report.",
    "reject": "Rejected. This version will not be learnt from.",
}


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 9 else None


def _keeping_place(request: HttpRequest) -> str:
    start_s = _number(request, "from")
    return "" if start_s is None else f"?from={start_s}"
