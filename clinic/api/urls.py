from django.urls import include, path
from django.views.decorators.common import no_append_slash

from clinic.api.views import analyses, audit, days, exports, recordings, reference, studies

_study = [
    path("", studies.OneStudy.as_view(), name="study"),
    path("participants/", studies.Participants.as_view(), name="participants"),
    path("alerts/", studies.Alerts.as_view(), name="alerts"),
    # Without its slash an upload would be redirected, which curl takes for success.
    path("recordings/", no_append_slash(recordings.Recordings.as_view()), name="recordings"),
    path(
        "recordings/<int:recording_pk>/",
        no_append_slash(recordings.OneRecording.as_view()),
        name="recording",
    ),
    path("visits/", days.Visits.as_view(), name="visits"),
    path("transitions/", days.Transitions.as_view(), name="transitions"),
    path("windows/", days.Windows.as_view(), name="windows"),
    path("states/", days.States.as_view(), name="states"),
    path("changes/", days.Changes.as_view(), name="changes"),
    path("wilcoxon/", analyses.Wilcoxon.as_view(), name="wilcoxon"),
    path("validation/", analyses.Validation.as_view(), name="validation"),
    path("endpoints/", analyses.Endpoints.as_view(), name="endpoints"),
    path("reliability/", analyses.Reliability.as_view(), name="reliability"),
    path("export/", exports.Export.as_view(), name="export"),
    path("snapshots/", exports.Snapshots.as_view(), name="snapshots"),
    path("snapshots/<int:snapshot_pk>/", exports.SnapshotZip.as_view(), name="snapshot"),
    path("audit/", audit.AuditTrail.as_view(), name="audit"),
]

app_name = "api"
urlpatterns = [
    path("studies/", studies.Studies.as_view(), name="studies"),
    path("studies/<int:pk>/", include(_study)),
    path("schema/", reference.schema, name="schema"),
    path("docs/", reference.docs, name="docs"),
]
