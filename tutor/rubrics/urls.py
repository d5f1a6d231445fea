from django.urls import path

from tutor.rubrics import views

app_name = "rubrics"
urlpatterns = [
    path("", views.rubrics, name="rubrics"),
    path("new/", views.new, name="new"),
    path("upload/", views.upload, name="upload"),
    path("upload/accept/", views.accept, name="accept"),
    path("<uuid:family>/", views.show, name="rubric"),
    path("<uuid:family>/edit/", views.edit, name="edit"),
    path("<uuid:family>/delete/", views.delete, name="delete"),
]
