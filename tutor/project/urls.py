from django.urls import include, path

urlpatterns = [
    path("accounts/", include("allauth.urls")),
    path("api/", include("tutor.api")),
    path("", include("survey.urls")),
    path("", include("tutor.urls")),
]
