from django.contrib.auth.views import LogoutView
from django.urls import path

from briefings.views import holding, login, today

urlpatterns = [
    path("", today.show, name="today"),
    path("holdings/<str:ticker>/", holding.show, name="holding"),
    path("login/", login.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
