from django.contrib.auth.views import LogoutView
from django.urls import path

from briefings.views import (
    briefing,
    document,
    evaluations,
    holding,
    login,
    phone,
    portfolio,
    portfolio_changes,
    replay,
    scorecard,
    thesis,
    today,
)

urlpatterns = [
    path("", today.show, name="today"),
    path("briefings/<int:pk>/", briefing.show, name="briefing"),
    path("briefings/<int:pk>/evidence/<str:item_id>/", briefing.fact, name="fact"),
    path("briefings/<int:pk>/feedback/", briefing.rate, name="rate"),
    path("briefings/<int:pk>/replay/", replay.show, name="replay"),
    path("evaluations/", evaluations.index, name="evaluations"),
    path("evaluations/<int:pk>/", evaluations.show, name="evaluation"),
    path("documents/<int:pk>/", document.show, name="document"),
    path("portfolio/", portfolio.show, name="portfolio"),
    path("portfolio/add/", portfolio_changes.add, name="add_holding"),
    path("portfolio/remove/", portfolio_changes.remove, name="remove_holding"),
    path("portfolio/import/", portfolio_changes.upload, name="import_holdings"),
    path("holdings/<str:ticker>/", holding.show, name="holding"),
    path("holdings/<str:ticker>/thesis/", thesis.edit, name="edit_thesis"),
    path("scorecard/", scorecard.show, name="scorecard"),
    path("phone/", phone.show, name="phone"),
    path("phone/devices/", phone.register, name="register_device"),
    path("phone/devices/<str:channel>/<int:number>/remove/", phone.remove, name="remove_device"),
    path("phone/test/", phone.send_test, name="test_push"),
    path("service-worker.js", phone.service_worker, name="service_worker"),
    path("login/", login.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
