"""What the pages of the review share."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.utils import timezone

from clinic import access
from clinic.models import Home, Labels, LabelSet, Study
from clinic.web.pages.review import Timeline
from clinic.web.views.common import is_blinded, note_seen


class ReviewAdmin(admin.ModelAdmin):
    """A list as Django draws it, of one's own studies, and pages of our own."""

    study_path: ClassVar[str]
    heading: ClassVar[str]
    actions = None

    def pages(self) -> dict[str, tuple[str, Callable[..., Any]]]:
        """Return the route and view of each page but the list, by name."""
        raise NotImplementedError

    def get_urls(self) -> list[URLPattern]:
        pages = {"changelist": ("", self.changelist_view), **self.pages()}
        return [
            path(
                route,
                self.admin_site.admin_view(view),
                name=f"clinic_{self.opts.model_name}_{name}",
            )
            for name, (route, view) in pages.items()
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": self.heading})

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        studies = access.studies_where(request.user, "annotate")
        return self.model.objects.filter(**{f"{self.study_path}__in": studies})

    def found(self, request: HttpRequest, pk: int) -> Any:
        return get_object_or_404(ReviewAdmin.get_queryset(self, request), pk=pk)

    def timeline(self, request: HttpRequest, labels: Labels, *args: Any, **shown: Any) -> Timeline:
        label_set = labels.label_set
        if label_set.participant:
            note_seen(request, label_set.participant)
        return Timeline.of(
            labels, *args, **shown, blinded=is_blinded(request, label_set.home.study)
        )

    def show(
        self, request: HttpRequest, template: str, home: Home | None, **context: Any
    ) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts, "home": home}
        context["may"] = access.abilities(request.user, home.study if home else None)
        with timezone.override(home.zone if home else None):
            return render(request, f"clinic/review/{template}.html", context)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True  # the site has asked already

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return "add" in self.pages()

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # which keeps Django's own editing out of the list

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def named(study: Study) -> str:
    return study.name + " (Simulated)" * study.simulated


def subject_of(label_set: LabelSet) -> str:
    return f"{label_set.subject}, {named(label_set.home.study)}"
