from django.urls import path

from tutor.classes.people import list_views, operator_views, teacher_views

CLASS = "classes/<uuid:class_id>/"
CO_TEACHER = CLASS + "teachers/<int:co_teacher_id>/"

urlpatterns = [
    path(CLASS + "teachers/", teacher_views.listed, name="teachers"),
    path(CO_TEACHER + "remove/", teacher_views.remove, name="remove_teacher"),
    path(CO_TEACHER + "owner/", teacher_views.hand_over, name="hand_over"),
    path(CLASS + "list/", list_views.class_list, name="class_list"),
    path(CLASS + "list/sign-ins/", list_views.new_sign_ins, name="new_sign_ins"),
    path("teachers/", operator_views.teachers, name="site_teachers"),
    path("teachers/<int:user_id>/", operator_views.change, name="change_teacher"),
]
