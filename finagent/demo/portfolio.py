"""Four invented companies. Only the inputs are written here: the real pipeline reaches the verdicts."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class DemoCompany:
    ticker: str
    name: str
    quantity: int
    price: float
    """The close before the last day."""
    daily_drift_pct: float
    last_move_pct: float
    figures: dict[str, tuple[float, float]]
    """By XBRL tag: the quarter a year earlier, and the latest."""
    documents: dict[str, int]
    """Each file, and how many trading days before the last close it came out."""
    shares: int
    debt: int
    """Both in millions."""
    quarterly_growth_pct: float
    """Until a year ago."""
    previous_quarter: dict[str, float] = field(default_factory=dict)
    """The figures that its earlier documents state."""
    dividends: tuple[str, ...] = ()
    last_paid_days_ago: int = 0
    estimates: tuple[tuple[str, str, int, int], ...] = ()
    """For this fiscal year and the next: EPS now and 90 days ago, and the analysts who raised and cut it."""
    thesis: str = ""
    tripwires: tuple[str, ...] = ()
    reports_next: bool = False
    """Its figures and documents are a quarter old, and its results are due on the next trading day."""
    figures_are_old: bool = False


def _figures(
    revenue: tuple[int, int], gross: tuple[float, float], operating: tuple[int, int], eps: tuple[float, float]
) -> dict[str, tuple[float, float]]:
    millions = {"Revenues": revenue, "GrossProfit": gross, "OperatingIncomeLoss": operating}
    return {tag: (old * 1e6, new * 1e6) for tag, (old, new) in millions.items()} | {
        "EarningsPerShareDiluted": eps
    }


COMPANIES = (
    DemoCompany(
        ticker="ZBRN",
        name="Brindlemoor Robotics, Inc.",
        quantity=300,
        price=58.0,
        daily_drift_pct=-0.08,
        last_move_pct=-14.2,
        figures=_figures((463, 412), (203.7, 157.0), (74, 25), (0.62, 0.21)),
        documents={
            "ZBRN_earlier_release.txt": 64,
            "ZBRN_earlier_10-Q.html": 63,
            "ZBRN_release.txt": 1,
            "ZBRN_call.txt": 1,
            "ZBRN_10-Q.html": 0,
        },
        shares=92,
        debt=640,
        quarterly_growth_pct=2.0,
        previous_quarter={
            "Revenues": 466e6,
            "GrossProfit": 203.2e6,
            "OperatingIncomeLoss": 71e6,
            "EarningsPerShareDiluted": 0.59,
        },
        dividends=("0.30", "0.30", "0.30", "0.30", "0.15"),
        last_paid_days_ago=1,
        estimates=(("1.35", "2.45", 0, 11), ("1.70", "2.70", 0, 9)),
        thesis="Grocers have to automate their warehouses, and Brindlemoor can name its price.",
        tripwires=("gross margin below 42%", "Service growth below 12%", "price below 40"),
    ),
    DemoCompany(
        ticker="ZHLV",
        name="Halvermere Software Corp.",
        quantity=90,
        price=121.0,
        daily_drift_pct=0.25,
        last_move_pct=4.6,
        figures=_figures((200, 268), (149.0, 209.0), (31, 57), (0.30, 0.54)),
        documents={"ZHLV_release.txt": 1, "ZHLV_8-K.html": 0},
        shares=85,
        debt=150,
        quarterly_growth_pct=5.0,
    ),
    DemoCompany(
        ticker="ZOAK",
        name="Oakhollow Water Company",
        quantity=400,
        price=44.0,
        daily_drift_pct=0.03,
        last_move_pct=0.2,
        figures=_figures((150, 155), (81.0, 84.0), (42, 43), (0.48, 0.49)),
        documents={"ZOAK_release.txt": 61, "ZOAK_10-Q.html": 60},
        shares=62,
        debt=900,
        quarterly_growth_pct=0.8,
        dividends=("0.31", "0.31", "0.33", "0.33", "0.33"),
        last_paid_days_ago=51,
        tripwires=("gross margin below 53%", "payout above 80%"),
        reports_next=True,
    ),
    DemoCompany(
        ticker="ZVEL",
        name="Velmarrow Foods, Inc.",
        quantity=150,
        price=32.0,
        daily_drift_pct=-0.02,
        last_move_pct=24.4,
        figures=_figures((380, 389), (121.0, 123.0), (34, 35), (0.44, 0.45)),
        documents={"ZVEL_release.txt": 1},
        shares=55,
        debt=310,
        quarterly_growth_pct=0.6,
        figures_are_old=True,
    ),
)
