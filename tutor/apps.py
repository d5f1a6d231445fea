from django.apps import AppConfig


class TutorConfig(AppConfig):
    name = "tutor"

    def ready(self) -> None:
        from tutor import jobs
        from tutor.operating.chores import RETENTION

        jobs.register(RETENTION)
