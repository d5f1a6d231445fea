from django.urls import path

from tutor.classes.assignments import urls as assignments
from tutor.classes.glance import urls as glance
from tutor.classes.people import urls as people
from tutor.classes.views import joining, reading, teaching

CLASS = "classes/<uuid:class_id>/"
PUPIL = CLASS + "pupils/<int:pupil_id>/"
WORK = CLASS + "work/<uuid:work_id>/"

app_name = "classes"
urlpatterns = [
    path("class/", joining.by_code, name="by_code"),
    path("class/<str:class_code>/", joining.join, name="join"),
    path(CLASS + "me/", joining.mine, name="mine"),
    *assignments.urlpatterns,
    *glance.urlpatterns,
    *people.urlpatterns,
    path("classes/", teaching.classes, name="classes"),
    path("classes/alerts/", teaching.alerts, name="alerts"),
    path(CLASS, teaching.school_class, name="class"),
    path(CLASS + "joining/", teaching.joining, name="joining"),
    path(CLASS + "fixes/", teaching.fixes, name="fixes"),
    path(CLASS + "rename/", teaching.rename, name="rename"),
    path(CLASS + "delete/", teaching.delete, name="delete"),
    path(PUPIL, reading.pupil, name="pupil"),
    path(PUPIL + "seen/<int:alert_id>/", reading.mark_seen, name="mark_seen"),
    path(PUPIL + "password/", reading.reset_password, name="reset_password"),
    path(PUPIL + "remove/", reading.remove, name="remove"),
    path(WORK, reading.work, name="work"),
    path(WORK + "compare/", reading.comparison, name="comparison"),
]
