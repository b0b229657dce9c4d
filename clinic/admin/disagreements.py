"""Two annotators' agreement, and each of their disagreements, the weightiest first."""

from collections.abc import Callable
from typing import Any

import numpy as np
from django.contrib import admin, messages
from django.db.models import Case, Count, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from clinic.admin.base import ReviewAdmin, subject_of
from clinic.models import Comparison, Disagreement
from clinic.services import reconciling
from clinic.web.views.common import paged, require, user_of
from localisation.errors import InputError

_SETS = ("first__label_set", "second__label_set")
_SUBJECT = ("home__study", "participant", "walk__home")


@admin.register(Comparison)
class ComparisonAdmin(ReviewAdmin):
    study_path = "first__label_set__home__study"
    heading = "Annotators who labelled the same time"
    list_display = ("annotators", "subject", "kappa", "open_disagreements")
    list_select_related = (*_SETS, *(f"{_SETS[0]}__{name}" for name in _SUBJECT))

    def pages(self) -> dict[str, tuple[str, Callable[..., Any]]]:
        return {"change": ("<int:pk>/", self.compare)}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        left = Count("disagreements", filter=Q(disagreements__settled_by=None))
        rows = super().get_queryset(request).defer("first__intervals", "second__intervals")
        return rows.annotate(left=left).order_by("-left", "pk")

    def annotators(self, row: Comparison) -> str:
        return str(row)

    @admin.display(description="labels of")
    def subject(self, row: Comparison) -> str:
        return subject_of(row.first.label_set)

    def kappa(self, row: Comparison) -> str:
        return "undefined" if row.figures["kappa"] is None else f"{row.figures['kappa']:.3f}"

    def open_disagreements(self, row: Any) -> int:
        return row.left

    def compare(self, request: HttpRequest, pk: int) -> HttpResponse:
        comparison = self.found(request, pk)
        label_set = comparison.first.label_set
        if request.method == "POST":
            require(request, label_set.home.study, "review")
            if "reconcile" not in request.POST:
                reconciling.settle_harmless(comparison, user_of(request))
                return redirect(request.path)
            try:
                made = reconciling.reconcile(comparison, user_of(request))
            except InputError as error:
                messages.error(request, str(error))
                return redirect(request.path)
            messages.success(request, "Once approved, these take the place of both annotators'.")
            return redirect("admin:clinic_labelset_change", made.label_set_id)
        apart_s = np.array(comparison.figures["differences_s"])
        unsettled = comparison.disagreements.filter(settled_by=None)
        return self.show(
            request,
            "comparison",
            label_set.home,
            title=f"{comparison}: {subject_of(label_set)}",
            comparison=comparison,
            boundaries=len(apart_s)
            and {
                "median_s": np.median(abs(apart_s)),
                "mean_s": abs(apart_s).mean(),
                "worst_s": abs(apart_s).max(),
                "later_s": apart_s.mean(),
            },
            rows=paged(request, comparison.disagreements.select_related("settled_by")),
            left=unsettled.count(),
            harmless=unsettled.filter(stake_s=0).count(),
            next=unsettled.first(),
            timeline=self.timeline(request, comparison.first, None, other=comparison.second),
        )


@admin.register(Disagreement)
class DisagreementAdmin(ReviewAdmin):
    study_path = "comparison__first__label_set__home__study"
    heading = "Disagreements, those that would change a transition most first"
    list_display = ("rooms", "effect", "length", "subject", "status")
    list_select_related = [f"comparison__{_SETS[0]}__{name}" for name in _SUBJECT]
    sortable_by = ()

    def pages(self) -> dict[str, tuple[str, Callable[..., Any]]]:
        return {"change": ("<int:pk>/", self.settle)}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("comparison__first__intervals")

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [Case(When(settled_by=None, then=0), default=1).asc(), "-stake_s", "pk"]

    def rooms(self, row: Disagreement) -> str:
        return str(row)

    def length(self, row: Disagreement) -> str:
        return f"{row.duration_s:.1f} s"

    @admin.display(description="labels of")
    def subject(self, row: Disagreement) -> str:
        return subject_of(row.comparison.first.label_set)

    def status(self, row: Disagreement) -> str:
        return "Settled" if row.settled_by_id else "Open"

    def settle(self, request: HttpRequest, pk: int) -> HttpResponse:
        row = self.found(request, pk)
        comparison, label_set = row.comparison, row.comparison.first.label_set
        rooms = label_set.home.rooms
        if request.method == "POST":
            require(request, label_set.home.study, "review")
            options = {f"={room}": [room] for room in [*rooms, ""]} | {"halfway": row.halves}
            choice = request.POST.get("choice") or request.POST.get("other", "")
            if choice in options:
                reconciling.settle(row, options[choice], user_of(request))
                if following := comparison.disagreements.filter(settled_by=None).first():
                    return redirect("admin:clinic_disagreement_change", following.pk)
                return redirect("admin:clinic_comparison_change", comparison.pk)
            messages.error(request, "Choose a room.")
        span = row.start_ms, row.end_ms, ""
        return self.show(
            request,
            "disagreement",
            label_set.home,
            title=f"{row}? {subject_of(label_set)}",
            row=row,
            rooms=rooms,
            left=comparison.disagreements.filter(settled_by=None).count(),
            timeline=self.timeline(
                request, comparison.first, None, around=span, other=comparison.second
            ),
        )
