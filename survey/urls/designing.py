from django.urls import path

from survey.views.designing import (
    budget,
    editor,
    ethics,
    overview,
    playground,
    preregistration,
    studies,
    wording,
)

urlpatterns = [
    path("studies/", studies.studies, name="studies"),
    # A study's name ends in a hyphen and four letters, so it is never one of these.
    path("studies/new/", studies.new, name="new_study"),
    path("studies/load/", studies.load, name="load_study"),
    path("studies/<slug:name>/", overview.overview, name="study"),
    path("studies/<slug:name>/design/", editor.design, name="design"),
    path("studies/<slug:name>/design/<slug:section>/", editor.design, name="design"),
    path("studies/<slug:name>/design/arms/<slug:arm_key>/", wording.prompts, name="arm_prompts"),
    path(
        "studies/<slug:name>/design/arms/<slug:arm_key>/<path:prompt_name>/",
        wording.prompt,
        name="arm_prompt",
    ),
    path("studies/<slug:name>/playground/", playground.playground, name="playground"),
    path("studies/<slug:name>/status/<slug:move>/", overview.move, name="move"),
    path("studies/<slug:name>/discard/", overview.discard, name="discard_changes"),
    path("studies/<slug:name>/colleagues/invite/", overview.invite, name="invite"),
    path(
        "studies/<slug:name>/colleagues/remove/", overview.remove_colleague, name="remove_colleague"
    ),
    path("studies/<slug:name>/budget/", budget.change, name="budget"),
    path("studies/<slug:name>/ethics/", ethics.ethics, name="ethics"),
    path(
        "studies/<slug:name>/preregistration/",
        preregistration.preregistration,
        name="preregistration",
    ),
    path("studies/<slug:name>/study.json", studies.save_to_file, name="save_study"),
    path("studies/<slug:name>/delete/", studies.delete, name="delete_study"),
]
