from django.urls import include, path

from accounts.invitations import InvitedSignup

urlpatterns = [
    path("invitation/<str:code>/", InvitedSignup.as_view(), name="invited"),
    path("", include("allauth.urls")),
]
