"""The pages."""

from django.urls import path

from tutor.desk.views import conversations, memory, profile, research, versions
from tutor.jobs import views as jobs
from tutor.marking import views as marking
from tutor.operating import views as status
from tutor.practice import views as practice

urlpatterns = [
    path("", conversations.home, name="home"),
    path("introduction/", profile.introduction, name="introduction"),
    path("introduction/skip/", profile.skip, name="skip_introduction"),
    path("profile/", profile.edit, name="profile"),
    path("memory/", memory.page, name="memory"),
    path("conversations/new/", conversations.new, name="new_conversation"),
    path("conversations/<uuid:id>/", conversations.desk, name="conversation"),
    path("conversations/<uuid:id>/rename/", conversations.rename, name="rename_conversation"),
    path("conversations/<uuid:id>/delete/", conversations.delete, name="delete_conversation"),
    path("conversations/<uuid:id>/condition/", research.switch_condition, name="switch_condition"),
    path("conversations/<uuid:id>/versions/", versions.versions, name="versions"),
    path("turns/<uuid:id>/", research.timeline, name="timeline"),
    path("tasks/", practice.tasks, name="tasks"),
    path("tasks/own/", practice.own_task, name="own_task"),
    path("tasks/<slug:task_key>/", practice.task, name="task"),
    path("words/", practice.words, name="word_bank"),
    path("words/remove/", practice.remove_word, name="remove_word"),
    path("progress/", practice.progress_page, name="progress"),
    path("jobs/<uuid:id>/", jobs.progress, name="job"),
    path("essays/", marking.upload, name="upload_essays"),
    path("essays/<uuid:job_id>/", marking.marking, name="marking"),
    path("essays/<uuid:job_id>/delete/", marking.delete, name="delete_marking"),
    path("essays/<uuid:job_id>/files/<file>", marking.download, name="marking_file"),
    path("status/", status.status, name="status"),
]
