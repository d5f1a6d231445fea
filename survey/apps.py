from django.apps import AppConfig


class SurveyConfig(AppConfig):
    name = "survey"

    def ready(self) -> None:
        from survey.alerts import mail_researchers
        from tutor.signals import support_given

        support_given.connect(mail_researchers)
