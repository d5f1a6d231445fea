from django.urls import path

from tutor.classes.marking import api, views

PILE = "classes/<uuid:class_id>/tasks/<int:task_id>/marking/"
API = "api/marking/<int:submission_id>/"

app_name = "marking"
urlpatterns = [
    path(PILE, views.pile, name="pile"),
    path(PILE + "names/", views.hide_names, name="hide_names"),
    path(PILE + "return/", views.return_chosen, name="return_chosen"),
    path("marking/<int:submission_id>/", views.screen, name="screen"),
    path(API, api.state, name="state"),
    path(API + "save/", api.save, name="save"),
    path(API + "return/", api.return_mark, name="return"),
    path(API + "take-back/", api.take_back, name="take_back"),
    path(API + "answer/", api.answer, name="answer"),
    path("api/conversations/<uuid:conversation_id>/reply/", api.reply, name="reply"),
    path("api/conversations/<uuid:conversation_id>/writing/", api.writing, name="writing"),
]
