from django.urls import path

from survey.views.running import lists, participant

urlpatterns = [
    path("alerts/", lists.alerts, name="alerts"),
    path("studies/<slug:name>/roster/", lists.roster, name="roster"),
    path("studies/<slug:name>/roster/rows/", lists.roster_rows, name="roster_rows"),
    path("studies/<slug:name>/roster/payments/", lists.payment_list, name="payments"),
    path("studies/<slug:name>/roster/payments.csv", lists.payment_file, name="payment_file"),
    path(
        "studies/<slug:name>/roster/<slug:pseudonym>/", participant.participant, name="participant"
    ),
    path("studies/<slug:name>/log/", lists.log, name="log"),
]
