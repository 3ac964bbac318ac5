"""A made-up earnings release with tables."""

from datetime import timedelta

from django.utils import timezone

from tests.support.holdings import publish


def release_text(ended, revenue=(440, 400), eps=("0.88", "1.00"), cloud=(300, 250), extra=""):
    before = ended.replace(year=ended.year - 1, day=min(ended.day, 28))
    columns = (
        f"Three Months Ended\n{ended:%B} {ended.day}, {ended.year} | {before:%B} {before.day}, {before.year}"
    )
    return "\n".join(
        [
            "Acme Sensors Inc. Reports Quarterly Results",
            "Acme Sensors Inc. today announced financial results for its quarter.",
            *filter(None, [extra]),
            "This release contains forward-looking statements.",
            "Consolidated Statements of Income",
            "(In millions, except per share data)",
            columns,
            "Revenue:",
            f"Cloud | ${cloud[0]} | ${cloud[1]}",
            f"Parts | {revenue[0] - cloud[0]} | {revenue[1] - cloud[1]}",
            f"Total revenue | {revenue[0]} | {revenue[1]}",
            "Cost of revenue | 264 | 200",
            f"Gross profit | {revenue[0] - 264} | {revenue[1] - 200}",
            "Net income | 44 | 50",
            f"Diluted earnings per share | ${eps[0]} | ${eps[1]}",
        ]
    )


def publish_results(company, ended=None, at=None, kind="release", **figures):
    """By default, five minutes ago, for a quarter that ended 30 days before."""
    at = at or timezone.now() - timedelta(minutes=5)
    return publish(company, release_text(ended or at.date() - timedelta(days=30), **figures), at, kind)
