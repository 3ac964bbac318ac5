from finagent.celery import make_app
from finagent.pipeline.chord import in_process_app
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results


def test_the_worker_in_this_process_keeps_its_own_backend_after_another_app_is_made(settings):
    settings.FINAGENT_DEBATE_DEADLINE_SECONDS = 20
    hold_with_results()
    app = in_process_app()
    make_app("redis://127.0.0.1:9/0", "redis://127.0.0.1:9/0")
    [result] = run_json("brief")
    sent = app.send_task("debate.persona", (result["debate"], "bull"))
    assert sent.get(timeout=20, interval=0.05, disable_sync_subtasks=False) is None
