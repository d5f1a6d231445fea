from django.urls import path

from survey.views.in_class import pupil, researcher, teacher

MINE = "class-study/<int:study_class_id>/"

urlpatterns = [
    path("studies/<slug:name>/classes/", researcher.classes, name="classes"),
    path("class-invitation/<slug:invitation_code>/", teacher.invitation, name="class_invitation"),
    path(
        "classes/<uuid:class_id>/studies/<int:study_class_id>/",
        teacher.class_study,
        name="class_study",
    ),
    path(MINE, pupil.my_study, name="my_study"),
    path(MINE + "leave/", pupil.leave, name="leave_class_study"),
    path(MINE + "questions/", pupil.answer, name="pupil_questions"),
    path(MINE + "questions/save/", pupil.save, name="save_pupil_answers"),
]
