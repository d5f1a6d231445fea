from django.urls import path
from django.views.generic import RedirectView

_soon = RedirectView.as_view(url="/")
urlpatterns = [
    path("join/", _soon, name="join_by_code"),
    path("join/<str:code>/", _soon, name="join"),
    path("back/<str:code>/", _soon, name="come_back"),
    path("my-data/", _soon, name="my_data"),
]
