"""Works out what an offer for a holding comes to: proceeds, premium, spread, and the fall if it breaks."""

from collections.abc import Callable
from decimal import Decimal

from debate.decisions.offers import Offer
from debate.decisions.stake import Stake, Unsure, against, worked_out
from research.events.event import Stage
from research.findings import Findings
from research.market.types import Bar
from research.text import wording
from research.trading_days import last_closed_day

PLAUSIBLE_BID = (Decimal("0.4"), Decimal(6))
"""As multiples of the price. Outside them, the bid is likely for another class or unit of share."""
PLAUSIBLE_IN_SHARES = (Decimal("0.7"), Decimal("2.5"))
"""Narrower, since the buyer's ticker may be another company's on this exchange."""


def offer_meaning(offer: Offer, stake: Stake) -> Findings:
    """Returns the proceeds, premium, spread and fall of an offer, or what is left of them once it is over."""
    if not offer.event.is_stated:
        return Findings()
    sums: dict[str, Callable[[Offer, Stake], str]] = {"your proceeds": _proceeds}
    if offer.event.stage == Stage.ENDED:
        sums = {"the price before the offer": _before_the_offer}
    elif offer.event.stage != Stage.DONE:
        sums |= {"the premium": _premium, "the spread": _spread, "the fall if it breaks": _fall}
    return worked_out(sums, offer, stake)


def worth_a_share(offer: Offer, stake: Stake, bar: Bar) -> Decimal:
    """Returns what the offer pays for a share, with any of the buyer's shares at that day's close."""
    cash, ratio = _paid(offer, stake)
    if ratio:
        buyer = stake.buyer
        closes = {each.date: each.close for each in buyer.bars} if buyer else {}
        if not (buyer and buyer.currency == stake.stock.currency and bar.date in closes):
            raise Unsure("the price of the buyer's shares is not known")
        if any(
            each.split or each.possible_split for each in buyer.bars if each.date >= offer.priced_at.date()
        ):
            raise Unsure("a split may have changed the buyer's shares")
        cash += ratio * closes[bar.date]
    least, most = PLAUSIBLE_IN_SHARES if ratio else PLAUSIBLE_BID
    if not least <= cash / bar.close <= most:
        raise Unsure("the offer does not fit the listed share's price")
    return cash


def _paid(offer: Offer, stake: Stake) -> tuple[Decimal, Decimal]:
    """Returns the cash, and the number of the buyer's shares, that are paid for one share."""
    cash, ratio = offer.event.amount("cash"), offer.event.amount("ratio")
    is_exact = not any(each.is_range or each.worded for each in (cash, ratio) if each)
    if not (offer.is_all_cash or (ratio and is_exact)):
        raise Unsure("what is paid for a share is not known exactly")
    stake.check_no_split_since(last_closed_day(offer.priced_at))
    return stake.value_of(cash) if cash else Decimal(0), ratio.low if ratio else Decimal(0)


def _proceeds(offer: Offer, stake: Stake) -> str:
    event = offer.event
    if not (stake.quantity and (event.term("cash") or event.term("ratio"))):
        return ""
    cash, ratio = _paid(offer, stake)
    if offer.is_all_cash and stake.stock.bars:
        worth_a_share(offer, stake, stake.stock.bars[-1])  # Withholds a bid that does not fit the price.
    count, contingent, parts = abs(stake.quantity), event.amount("contingent"), []
    if cash:
        parts.append(f"{stake.money(count * cash)} in cash")
    if ratio:
        whose = f"shares of {event.words('ticker')}" if event.words("ticker") else "shares in the buyer"
        parts.append(f"{wording.share_count(count * ratio)} {whose}")
    total = " and ".join(parts)
    if contingent and contingent.currency == stake.stock.currency:
        total += f", and perhaps up to {stake.money(count * contingent.high)} more later"
    if stake.quantity < 0:
        return (
            f"Being short {stake.shares}, you {'owe' if event.stage == Stage.DONE else 'would owe'} {total}."
        )
    return f"For your {stake.shares} you {'are due' if event.stage == Stage.DONE else 'would get'} {total}."


def _premium(offer: Offer, stake: Stake) -> str:
    before = _unaffected(offer, stake)
    worth = worth_a_share(offer, stake, before)
    subject = "The offer of {} is" if offer.is_all_cash else "The offer, then worth {} a share, was"
    return (
        f"{subject.format(stake.price(worth))} {against(worth, before.close)} "
        f"{stake.close_words(before)}, before the bid."
    )


def _spread(offer: Offer, stake: Stake) -> str:
    last = stake.last_close()
    worth = worth_a_share(offer, stake, last)
    if last.date <= last_closed_day(offer.priced_at):
        return ""
    text = f"At {stake.close_words(last)}, "
    if not offer.is_all_cash:
        text += f"the offer is worth {stake.price(worth)} a share, and "
    if last.close > worth:
        return f"{text}{stake.ticker} is {against(last.close, worth)} the offer."
    spread = wording.percent(100 * (worth / last.close - 1))
    side = "lose" if stake.quantity and stake.quantity < 0 else "gain"
    return f"{text}the spread left to {side} is {stake.price(worth - last.close)} a share, or {spread}."


def _unaffected(offer: Offer, stake: Stake) -> Bar:
    if not offer.first_reported:
        raise Unsure("the offer's first announcement is not stored")
    return stake.close_before_bid(offer.first_reported)


def _fall(offer: Offer, stake: Stake) -> str:
    before, last = _unaffected(offer, stake), stake.last_close()
    if last.close <= before.close:
        return ""
    fall = wording.percent(100 * (1 - before.close / last.close))
    text = f"If the deal fails and the price returns to {stake.stock.price(before)}, it falls {fall}"
    if stake.quantity and stake.quantity > 0:
        text += f", or {stake.money(stake.quantity * (last.close - before.close))} on your shares"
    return f"{text}."


def _before_the_offer(offer: Offer, stake: Stake) -> str:
    if not offer.first_reported:
        return ""
    before, last = stake.close_before_bid(offer.first_reported), stake.last_close()
    return (
        f"Before the bid, {stake.ticker} closed at {stake.stock.price(before)} on {before.date}. "
        f"That is {against(before.close, last.close)} {stake.close_words(last)}."
    )
