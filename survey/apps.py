from django.apps import AppConfig


class SurveyConfig(AppConfig):
    name = "survey"

    def ready(self) -> None:
        from survey.alerts import call_researchers, mail_researchers
        from tutor.signals import danger_over_limit, support_given

        support_given.connect(mail_researchers)
        danger_over_limit.connect(call_researchers)
