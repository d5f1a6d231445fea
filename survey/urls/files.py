from django.urls import path

from survey.views.files import export, upload

urlpatterns = [
    path("studies/upload/", upload.upload, name="upload"),
    path("studies/upload/<uuid:id>/", upload.uploaded, name="uploaded"),
    path("studies/<slug:name>/export/", export.export, name="export"),
    path("studies/<slug:name>/export/download/", export.download, name="export_download"),
]
