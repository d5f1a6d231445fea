from django.urls import path

from tutor.classes.assignments import pupil_views, reuse_views, teacher_views

CLASS = "classes/<uuid:class_id>/"
TASK = CLASS + "tasks/<int:task_id>/"
ON_THE_DESK = "conversations/<uuid:conversation_id>/"

urlpatterns = [
    path(TASK + "start/", pupil_views.start, name="start"),
    path(ON_THE_DESK + "assignment/", pupil_views.details, name="assignment"),
    path("api/" + ON_THE_DESK + "assignment/", pupil_views.state, name="assignment_state"),
    path("api/" + ON_THE_DESK + "hand-in/", pupil_views.hand_in, name="hand_in"),
    path(CLASS + "tasks/new/", teacher_views.new, name="new_task"),
    path(TASK, teacher_views.show, name="task"),
    path(TASK + "edit/", teacher_views.edit, name="edit_task"),
    path(TASK + "delete/", teacher_views.delete, name="delete_task"),
    path(TASK + "publish/", teacher_views.publish, name="publish_task"),
    path(TASK + "preview/", teacher_views.preview, name="preview_task"),
    path(TASK + "time/<int:pupil_id>/", teacher_views.extension, name="extension"),
    path("classes/revision/<int:submission_id>/", teacher_views.revision, name="revision"),
    path(TASK + "copy/", reuse_views.copy_task, name="copy_task"),
    path(TASK + "file/", reuse_views.save_task, name="save_task"),
    path(CLASS + "tasks/load/", reuse_views.load_task, name="load_task"),
    path(CLASS + "copy/", reuse_views.copy_class, name="copy_class"),
    path(CLASS + "archive/", reuse_views.archive, name="archive"),
    path(CLASS + "time-zone/", reuse_views.time_zone, name="time_zone"),
]
