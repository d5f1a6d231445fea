from django.urls import path
from lti_tool.views import jwks

from tutor.lti.views import course, launch, platforms

COURSE = "classes/<uuid:class_id>/platform/"

app_name = "lti"
urlpatterns = [
    path("lti/login/", launch.login, name="login"),
    path("lti/launch/", launch.launch, name="launch"),
    path("lti/enter/<slug:ticket>/", launch.enter, name="enter"),
    path("lti/choose/", launch.choose, name="choose"),
    path("lti/keys/", jwks, name="keys"),
    path("platforms/", platforms.listed, name="platforms"),
    path("platforms/<int:registration_id>/", platforms.edit, name="platform"),
    path(COURSE, course.show, name="course"),
    path(COURSE + "send/", course.send_again, name="send_again"),
    path(COURSE + "<int:course_id>/move/", course.move, name="move"),
]
