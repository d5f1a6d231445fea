from django.urls import path

from tutor.classes.glance import views

CLASS = "classes/<uuid:class_id>/"

urlpatterns = [
    path(CLASS + "marks/", views.grid, name="grid"),
    path(CLASS + "marks/file/", views.grid_file, name="grid_file"),
    path(CLASS + "lesson/", views.lesson, name="lesson"),
    path(CLASS + "lesson/<int:task_id>/seats/", views.lesson_seats, name="lesson_seats"),
    path(CLASS + "weak-points/", views.weak_points, name="weak_points"),
    path(CLASS + "wall/", views.wall, name="wall"),
]
