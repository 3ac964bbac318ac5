"""Settings, one module a topic. docs/configuration.md says how they are read, and where each is listed."""

from finagent.settings.broker import *
from finagent.settings.core import *
from finagent.settings.debate import *
from finagent.settings.feeds import *
from finagent.settings.market import *
from finagent.settings.models import *
from finagent.settings.operations import *
from finagent.settings.push import *
from finagent.settings.reading import *
from finagent.settings.service import *
from finagent.settings.sources import *
from finagent.settings.web import *
