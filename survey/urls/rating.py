from django.urls import path

from survey.views.rating import joining, rating
from survey.views.results import raters

urlpatterns = [
    path("studies/<slug:name>/raters/", raters.raters, name="raters"),
    path("studies/<slug:name>/raters/invite/", raters.invite_rater, name="invite_rater"),
    path("studies/<slug:name>/raters/remove/", raters.remove_rater, name="remove_rater"),
    # A rater's addresses name neither the study nor a draft.
    path("rating/", joining.my_rating, name="my_rating"),
    path("rating/invitation/<slug:rater_code>/", joining.invitation, name="rater_invitation"),
    path("rating/<uuid:rater_id>/", rating.rate, name="rate"),
    path("rating/<uuid:rater_id>/practice/", rating.practice, name="rating_practice"),
]
