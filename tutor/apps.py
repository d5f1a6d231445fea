from django.apps import AppConfig


class TutorConfig(AppConfig):
    name = "tutor"

    def ready(self) -> None:
        from tutor import jobs, marking_jobs
        from tutor.operating.chores import RETENTION

        jobs.register(RETENTION)
        jobs.register(marking_jobs.READ)
        jobs.register(marking_jobs.SCORE)
