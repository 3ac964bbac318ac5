"""Celery's ways into the logic, which lives elsewhere."""

from celery import shared_task


@shared_task(name="debate.persona")
def persona(debate_id: int, name: str) -> None:
    from debate.personas import hear

    hear(debate_id, name)


@shared_task(name="debate.conclude", ignore_result=True)
def conclusion(debate_id: int) -> None:
    from briefings.conclusion import conclude

    conclude(debate_id)
