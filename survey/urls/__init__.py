from survey.urls import designing, files, results, running, taking_part

app_name = "survey"
urlpatterns = [
    *taking_part.urlpatterns,
    *files.urlpatterns,
    *designing.urlpatterns,
    *running.urlpatterns,
    *results.urlpatterns,
]
