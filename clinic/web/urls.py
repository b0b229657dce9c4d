from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import path

from clinic.web import alerts, views

urlpatterns = [
    path("", views.participants, name="participants"),
    path("participants/<int:pk>/", views.participant, name="participant"),
    path("participants/<int:pk>/measures/", views.measures, name="measures"),
    path("participants/<int:pk>/<str:iso_date>/", views.day, name="day"),
    path("studies/<int:pk>/", views.study, name="study"),
    path("alerts/", alerts.inbox, name="alerts"),
    path("alerts/<int:pk>/", alerts.alert, name="alert"),
    path("accounts/login/", auth.LoginView.as_view(), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("admin/", admin.site.urls),
]
