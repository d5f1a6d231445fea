from django.apps import AppConfig


class SurveyConfig(AppConfig):
    name = "survey"

    def ready(self) -> None:
        from survey.editing import outcomes
        from survey.export.jobs import EXPORT, RESULTS
        from survey.personal import retention
        from survey.results import measures
        from survey.results.measuring import Measurer
        from survey.results.uploads import UPLOAD
        from survey.studies.versions import running_models
        from survey.taking_part import reminders, timed
        from survey.taking_part.alerts import alert_researchers
        from tutor import jobs, signals
        from tutor.for_studies import RULES, SPARE_WORK
        from tutor.signals import danger_told

        danger_told.connect(alert_researchers)
        signals.models_wanted.connect(running_models)
        signals.minute_passed.connect(timed.collect)
        signals.minute_passed.connect(reminders.send_due)
        for kind in (EXPORT, RESULTS, UPLOAD):
            jobs.register(kind)
        RULES.update(retention.RULES)
        outcomes.SOURCES[:] = measures.SOURCES
        SPARE_WORK["drafts of studies"] = Measurer()
