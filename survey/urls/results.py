from django.urls import URLPattern, path

from survey.views.results import dashboard, planning, rating, transcripts

urlpatterns: list[URLPattern] = [
    path("planning/", planning.planning, name="planning"),
    path("studies/<slug:name>/results/", dashboard.results, name="results"),
    path("studies/<slug:name>/results/<slug:chart>.<slug:kind>", dashboard.chart, name="chart"),
    path("studies/<slug:name>/transcripts/", transcripts.transcripts, name="transcripts"),
    path("studies/<slug:name>/transcripts/<uuid:id>/", transcripts.turn_steps, name="turn_steps"),
    path("studies/<slug:name>/rate/", rating.rate_drafts, name="rate_drafts"),
]
