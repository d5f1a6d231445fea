from django.apps import AppConfig
from django.db.models.signals import post_save


class SurveyConfig(AppConfig):
    name = "survey"

    def ready(self) -> None:
        from survey.editing import outcomes
        from survey.export.jobs import EXPORT, RESULTS
        from survey.in_class import coursework, inviting
        from survey.personal import retention
        from survey.results import measures
        from survey.results.measuring import Measurer
        from survey.results.uploads import UPLOAD
        from survey.studies.versions import running_models
        from survey.taking_part import reminders, timed
        from survey.taking_part.alerts import alert_researchers
        from tutor import jobs, signals
        from tutor.for_studies import RULES, SPARE_WORK, hooks
        from tutor.signals import danger_told

        danger_told.connect(alert_researchers)
        signals.models_wanted.connect(running_models)
        signals.minute_passed.connect(timed.collect)
        signals.minute_passed.connect(reminders.send_due)
        signals.work_started.connect(coursework.start)
        signals.work_handed_in.connect(coursework.hand_in)
        post_save.connect(inviting.note_co_teacher, "tutor.CoTeacher")
        hooks.register(coursework.CourseworkHook)
        for kind in (EXPORT, RESULTS, UPLOAD):
            jobs.register(kind)
        RULES.update(retention.RULES)
        outcomes.SOURCES[:] = measures.SOURCES
        SPARE_WORK["drafts of studies"] = Measurer()
