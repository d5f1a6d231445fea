from django.urls import path

from survey.views.designing import questionnaires as views

ALL = "studies/<slug:name>/design/questionnaires/"
ONE = f"{ALL}<slug:questionnaire_key>/"

urlpatterns = [
    path(ALL, views.questionnaires, name="questionnaires"),
    path(ONE, views.questionnaire, name="questionnaire"),
    path(f"{ONE}items/", views.item, name="new_questionnaire_item"),
    path(f"{ONE}items/<slug:item_id>/", views.item, name="questionnaire_item"),
    path(f"{ONE}table/", views.table, name="questionnaire_table"),
    path(f"{ONE}table.csv", views.download, name="download_questionnaire"),
]
