from django.urls import path

from tutor.classes.people import teacher_views

CLASS = "classes/<uuid:class_id>/"
CO_TEACHER = CLASS + "teachers/<int:co_teacher_id>/"

urlpatterns = [
    path(CLASS + "teachers/", teacher_views.listed, name="teachers"),
    path(CO_TEACHER + "remove/", teacher_views.remove, name="remove_teacher"),
    path(CO_TEACHER + "owner/", teacher_views.hand_over, name="hand_over"),
]
