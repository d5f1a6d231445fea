from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_delete, pre_delete


class TutorConfig(AppConfig):
    name = "tutor"

    def ready(self) -> None:
        from tutor import jobs
        from tutor.classes.alerts import alert_teachers
        from tutor.classes.assignments.handing_in import hand_in_exam
        from tutor.classes.assignments.hook import AssignmentHook
        from tutor.classes.marking import reading_queue
        from tutor.classes.marking.returned import TeacherHook
        from tutor.desk.hooks import DeskHook, VersionHook
        from tutor.lti.deliveries import on_mark_returned
        from tutor.marking import jobs as marking_jobs
        from tutor.operating.chores import RETENTION
        from tutor.operating.wiping import wipe
        from tutor.practice.exams import ExamHook
        from tutor.practice.word_bank import WordBankHook
        from tutor.rubrics.hooks import RubricHook
        from tutor.rubrics.versions import delete_with_account
        from tutor.signals import danger_told, exam_ended, mark_returned, work_handed_in
        from tutor.turns import hooks

        danger_told.connect(alert_teachers)
        exam_ended.connect(hand_in_exam)
        work_handed_in.connect(reading_queue.ask_for)
        pre_delete.connect(delete_with_account, settings.AUTH_USER_MODEL)
        mark_returned.connect(on_mark_returned)
        post_delete.connect(wipe, settings.AUTH_USER_MODEL)
        jobs.register(RETENTION)
        jobs.register(marking_jobs.READ)
        jobs.register(marking_jobs.SCORE)
        hooks.register(
            AssignmentHook, RubricHook, TeacherHook, ExamHook, DeskHook, VersionHook, WordBankHook
        )
