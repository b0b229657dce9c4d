from django.contrib import admin
from django.urls import include, path

from clinic.web.views import (
    account,
    alerts,
    audit,
    consent,
    homes,
    members,
    participants,
    quality,
    records,
    sheets,
    signing_in,
    studies,
    teaching,
    tokens,
    triage,
    uploads,
    walks,
    work,
)

_participant = [
    path("", participants.overview, name="participant"),
    path("days/", participants.days, name="days"),
    path("days/<str:iso_date>/", participants.day, name="day"),
    path("days/<str:iso_date>/elan/", participants.day_as_eaf, name="day_as_eaf"),
    path("details/", homes.details, name="details"),
    path("consent/", consent.consent, name="consent"),
    path("quality/", quality.quality, name="quality"),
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
    path("homes/", homes.homes, name="homes"),
    path("homes/new/", homes.new_home, name="new_home"),
    path("members/", members.members, name="members"),
    path("audit/", audit.of_study, name="audit"),
    path("take-over/", members.take_over, name="take_over"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("uploads/", uploads.uploads, name="uploads"),
    path("sheets/", sheets.send, name="sheets"),
    path("coverage/", work.coverage, name="coverage"),
    path("jobs/", work.jobs, name="jobs"),
]
_home = [
    path("", homes.home, name="home"),
    path("change/", homes.change, name="change_home"),
    path("enrol/", homes.enrol, name="enrol"),
    path("assign/", homes.assign, name="assign"),
    path("walks/", teaching.start, name="start_walk"),
]
_walk = [
    path("", teaching.walk, name="walk"),
    path("phone/", teaching.phone, name="phone"),
    path("taps/", teaching.taps, name="taps"),
]
_account = [
    path("login/", signing_in.SignIn.as_view(), name="login"),
    path("logout/", signing_in.SignOut.as_view(), name="logout"),
    path("forgotten/", signing_in.AskForReset.as_view(), name="forgotten"),
    path("reset/<str:uidb64>/<str:token>/", signing_in.ResetPassword.as_view(), name="reset"),
    path("password/", signing_in.ChangePassword.as_view(), name="password"),
    path("code/", account.code, name="code"),
    path("mine/", account.account, name="account"),
    path("audit/", audit.of_accounts, name="accounts_audit"),
]

handler404 = "clinic.api.errors.not_found"
urlpatterns = [
    path("", triage.triage, name="participants"),
    path("participants/<int:pk>/", include(_participant)),
    path("studies/", studies.studies, name="studies"),
    path("studies/<int:pk>/", include(_study)),
    path("studies/new/", members.new_study, name="new_study"),
    path("members/<int:pk>/", members.member, name="member"),
    path("invitations/<int:pk>/", members.invitation, name="invitation"),
    path("tokens/<int:pk>/", tokens.token, name="token"),
    path("api/v1/", include("clinic.api.urls")),
    path("join/<str:token>/", members.join, name="join"),
    path("homes/<int:pk>/", include(_home)),
    path("setups/<int:pk>/", homes.setup, name="setup"),
    path("setups/<int:pk>/acceptance/", teaching.acceptance, name="acceptance"),
    path("assignments/<int:pk>/", homes.assignment, name="assignment"),
    path("walks/<int:pk>/", include(_walk)),
    path("walks/worker.js", teaching.worker, name="worker"),
    path("uploads/<int:pk>/", uploads.upload, name="upload"),
    path("uploads/<int:pk>/chunks/", uploads.chunks, name="chunks"),
    path("sheets/<int:pk>/", sheets.sheet, name="sheet"),
    path("alerts/", alerts.inbox, name="alerts"),
    path("alerts/<int:pk>/", alerts.alert, name="alert"),
    path("accounts/", include(_account)),
    path("admin/", admin.site.urls),
]
