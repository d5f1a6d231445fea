from survey.urls import (
    designing,
    files,
    in_class,
    questionnaires,
    rating,
    results,
    running,
    taking_part,
)

app_name = "survey"
urlpatterns = [
    *taking_part.urlpatterns,
    *files.urlpatterns,
    *questionnaires.urlpatterns,  # before the design's sections, whose route would take theirs
    *designing.urlpatterns,
    *in_class.urlpatterns,
    *running.urlpatterns,
    *results.urlpatterns,
    *rating.urlpatterns,
]
