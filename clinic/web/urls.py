from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import include, path

from clinic.web.views import alerts, participants, records, studies, triage, walks

_participant = [
    path("", participants.overview, name="participant"),
    path("days/", participants.days, name="days"),
    path("days/<str:iso_date>/", participants.day, name="day"),
    path("report/", participants.report, name="report"),
    path("changes/<int:record_pk>/", participants.change, name="change"),
    path("walks/", walks.walks, name="walks"),
    path("records/<str:kind>/", records.records, name="records"),
    path("records/<str:kind>/<int:record_pk>/", records.record, name="record"),
]
_study = [
    path("", studies.study, name="study"),
    path("pair/", studies.pair, name="pair"),
    path("people/", studies.people, name="people"),
    path("progress/", studies.progress, name="progress"),
]

urlpatterns = [
    path("", triage.triage, name="participants"),
    path("participants/<int:pk>/", include(_participant)),
    path("studies/", studies.studies, name="studies"),
    path("studies/<int:pk>/", include(_study)),
    path("alerts/", alerts.inbox, name="alerts"),
    path("alerts/<int:pk>/", alerts.alert, name="alert"),
    path("accounts/login/", auth.LoginView.as_view(), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("admin/", admin.site.urls),
]
