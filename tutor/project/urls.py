from django.urls import include, path

urlpatterns = [
    path("accounts/", include("accounts.urls")),
    path("api/", include("tutor.desk.api")),
    path("", include("survey.urls")),
    path("", include("tutor.classes.urls")),
    path("", include("tutor.classes.marking.urls")),
    path("rubrics/", include("tutor.rubrics.urls")),
    path("", include("tutor.lti.urls")),
    path("", include("tutor.urls")),
]
handler500 = "tutor.web.outage.server_error"
