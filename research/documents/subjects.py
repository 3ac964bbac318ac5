"""Which of a document's companies a passage is about."""

import re
from dataclasses import dataclass

from research.documents.mentions import mentions
from research.models import Company, Document

_SOMEONE_ELSE = re.compile(
    r"\S+(?: Inc\.?)?(?:['’]s|-backed)? ?(?:\w+ )?(?:supplier|rival|partner|competitor|customer)s?\b"
)
_EMPLOYER = re.compile(r"\b(?!The\b|Its\b|Says\b)[A-Z][\w.]+(?:['’]s)? (?:CEO|CFO|[Cc]hief)\b")
_REFERS_BACK = re.compile(
    r"\W*(?:the|its?|this|that|they|their|we|our|shares|revenues?|sales|earnings|margins?|management|no|but|"
    r"tariffs|costs|demand|orders|profits?|ceo|cfo|chief|total|quarterly|an?|after|during|new|cash|"
    r"however|in|on|for|as|last|guidance|gross|net|operating)\b",
    re.I,
)
_A_NAME = re.compile(
    r"(?<=[a-z,] )(?!Chief|Executive|Financial|Officer|Board|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|"
    r"Dec|\w+day)"
    r"[A-Z][a-z]+"
)


@dataclass(frozen=True)
class Subject:
    """One company, and where one document names it."""

    document: Document
    company: Company
    places: tuple[int, ...]
    others: tuple[int, ...]
    """Where the document names the other companies that it concerns."""
    throughout: bool
    """The whole document is about this company."""

    def named_in(self, start: int, end: int) -> bool:
        return any(start <= place < end for place in self.places)

    def may_concern(self, start: int, end: int) -> bool:
        """Lenient: enough to catch a model that files a passage under the wrong company."""
        if self.document.kind in Document.OWN_KINDS or self.named_in(start, end):
            return True
        if self.company.is_fund or any(start <= place < end for place in self.others):
            return False
        return self.throughout or self._named_last(start - 1500, start)

    def concerns(self, start: int, end: int) -> bool:
        """Strict: the sentence names the company, or refers back to it and names no one else."""
        if self.document.kind in Document.OWN_KINDS or self.named_in(start, end):
            return True
        text = self.document.text
        if not self.may_concern(start, end):
            return False
        if not self.places and not self.others:
            return True
        if not _REFERS_BACK.match(text, start):
            return False
        follows = self._named_last(start - 300, start) and (self.throughout or self._same_paragraph(start))
        return follows and not _A_NAME.search(text, start, min(end, start + 40))

    def is_actor(self, start: int, end: int) -> bool:
        """False for "Apple supplier cuts its forecast", and for a company named only in passing."""
        if self.document.kind in Document.OWN_KINDS:
            return True
        place = next((place for place in self.places if start <= place < end), None)
        if self.company.is_fund or place is None:
            return not self.company.is_fund and self.throughout
        text = self.document.text
        employers = _EMPLOYER.finditer(text, start, end)
        if _SOMEONE_ELSE.match(text, place) or any(
            not self.named_in(each.start() - 10, each.end()) for each in employers
        ):
            return False
        listed = len(re.findall(r"\([A-Z.]{1,6}\)", text[start:end])) > 1
        return not listed and (place - start < 40 or (self.throughout and end - start < 200))

    def _named_last(self, start: int, end: int) -> bool:
        last = max((place for place in self.places if start <= place < end), default=None)
        return last is not None and not any(last < place < end for place in self.others)

    def _same_paragraph(self, offset: int) -> bool:
        return self.named_in(self.document.text.rfind("\n", 0, offset) + 1, offset)


def subjects_of(document: Document) -> dict[str, Subject]:
    """By ticker."""
    companies = list(document.companies.all())
    if document.kind in Document.OWN_KINDS:
        return {company.ticker: Subject(document, company, (), (), True) for company in companies}
    places = {company: tuple(mentions(document.text, company)) for company in companies}
    subjects = {}
    for company, own in places.items():
        others = tuple(place for other in companies for place in places[other] if place not in own)
        # The owner's word is taken that a file is about a company; a news feed's is checked.
        vouched = not own and (document.kind != Document.Kind.NEWS or not company.name)
        headlined = bool(mentions(document.title, company)) or (bool(own) and own[0] < 200)
        subjects[company.ticker] = Subject(
            document, company, own, others, vouched or (headlined and not others)
        )
    return subjects
