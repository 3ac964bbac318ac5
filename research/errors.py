from audit.base.errors import UserError


class SourceError(UserError):
    """An outside service failed to give what was asked."""


class RateLimited(SourceError):
    """The service asks us to slow down."""


class UnknownSymbol(SourceError):
    """The service answered, and does not know this ticker."""


class Unresponsive(SourceError):
    """The service did not answer in time."""
