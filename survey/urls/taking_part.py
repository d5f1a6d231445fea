from django.urls import path

from survey.views.taking_part import joining, own_data, pages, private_code, reminders

urlpatterns = [
    path("join/", joining.by_code, name="join_by_code"),
    path("join/<str:code>/", joining.join, name="join"),
    path("back/<str:code>/", joining.by_code, name="come_back"),
    path("study/", pages.step, name="step"),
    path("study/save/", pages.save, name="save_step"),
    path("study/help/", pages.call_for_help, name="call_for_help"),
    path("study/code/", private_code.show, name="private_code"),
    path("study/reminders/", reminders.change, name="reminders"),
    path("study/reminders/<slug:token>/", reminders.stop, name="stop_reminders"),
    path("study/sign-out/", private_code.sign_out, name="take_a_break"),
    path("study/goodbye/<slug:why>/", joining.goodbye, name="goodbye"),
    path("my-data/", own_data.my_data, name="my_data"),
    path("my-data/download/", own_data.download, name="download_my_data"),
]
