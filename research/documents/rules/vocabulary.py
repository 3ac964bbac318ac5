"""The word patterns that the rules use to find a sentence's topic, and whether it is good news."""

import re

from research.events import kinds
from research.text.currencies import SIGN


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


def _near(one: str, other: str, gap: int) -> str:
    """Returns a pattern that matches both in one sentence, in either order."""
    return rf"(?:{one})\b.{{0,{gap}}}\b(?:{other})|(?:{other})\b.{{0,{gap}}}\b(?:{one})"


_TOP_LINE = (
    r"revenues?|(?:net |comparable )?sales|eps|earnings per (?:diluted )?share|(?:gross|operating) margins?"
)
_METRICS = (
    rf"{_TOP_LINE}|margins?|(?:net|operating) (?:income|loss|expenses)|income from operations|profits?|"
    rf"earnings|"
    r"cash flows?|ebitda|bookings|backlog|orders|deliveries|subscribers|arr|performance obligations?|opex|"
    r"growth"
)
_OFFICER = r"ceo|cfo|coo|chief (?:exec|financ|operat|account)\w+|finance chief|chair(?:man|woman)?|president"
_LEAVES = (
    r"resign(?:s|ed|ing|ation)?|(?:steps?|stepped|stepping) down|(?:to|will|is) (?:retire|leave|leaving|"
    r"depart)|"
    r"retire[sd]|retiring|depart(?:s|ed)|ousted|fired(?! back| up| \d)|dismissed|(?:was|been) terminated|"
    r"quits?|died|has left"
)

FIGURE = re.compile(
    rf"{SIGN} ?\d|\d ?(?:%|percent|cents|basis points|[mb]illion|points?\b)|(?:single|double)[- ]digit"
)
RANGE = re.compile(r"\d(?:%| [mb]illion)? (?:to|and) \$?\d[\d.]*(?:%| [mb]illion| per )")
PER_SHARE = re.compile(r"(?i)\b(?:earn\w+|loss|income|FFO)\b.{0,60}\$\d+\.\d\d per (?:\w+ ){0,2}share")
METRIC = _words(_METRICS)
TOP_LINE = _words(_TOP_LINE)
WHOLE_COMPANY = re.compile(
    r"(?:^|\b(?:total|company|our|quarterly|quarter|posted|achieved|reporting|with|diluted|expect|gaap|"
    r"and),? )"
    rf"(?:(?:{_TOP_LINE}|net income|operating income)\b)",
    re.I,
)
ONE_SEGMENT = re.compile(
    r"(?:\w+,? )?(?:[Ii]n|[Ff]or|[Ww]ithin) (?!Q\d|FY|the |fiscal|20|total|a |short)[\w &-]{2,40},|Segment|"
    r"(?:Revenue|Gross margin|Sales) (?:from|for|in) (?!the|fiscal|Q\d|20)"
)
CONCENTRATION = _words(r"customer\b.{0,30}(?:represented|accounted for) \d+%.{0,30}(?:revenue|sales)")
COMPARISON = _words(
    r"year[- ]+(?:over|on)[- ]+year|(?:a|last|prior) year|sequential\w*|compared (?:to|with)|(?:up|"
    r"down) (?:\w+ )?\d+|"
    r"grew|increased|decreased|declined|rose|fell|(?:revenue|sales|all-time) record|record (?:revenue|sales|"
    r"profit|of)|beats?|missed|misses"
)
DRIVER = _words(
    r"driven (?:\w+ )?by|due (?:\w+ )?to|because of|as a result of|reflect\w+|offset by|attributable to"
)

ALARM = _words(
    r"restate(?:d|s|ment)?|no longer be relied|substantial doubt|material weakness(?:es)?|chapter 11|"
    r"bankruptcy|"
    r"delist\w*|notice of default|defaulted|accounting (?:fraud|irregularities)|unable to (?:timely )?file|"
    + _near(r"auditors?|accounting firm", r"resigned|dismissed", 60)
)
DEPARTURE = _words(_near(_OFFICER, _LEAVES, 110))
APPOINTMENT = _words(
    rf"(?:appoint(?:s|ed)|name[sd]|promote[sd]|hire[sd])\b(?! executive).{{0,70}}\b(?:as|new|"
    rf"interim) (?:\w+ ){{0,5}}(?:{_OFFICER})"
)
TOP_OFFICER = kinds.pattern("{chief}")
# A new director's career, or a departure that was told before.
FORMER_OFFICER = _words(
    rf"former (?:\w+ ){{0,3}}(?:{_OFFICER})|(?:who|until (?:he|she)) (?:recently )?retired|"
    r"retired (?:as|from) .{0,90}\b(?:in (?:19|20)\d\d|last year)|"
    r"as previously (?:announced|disclosed|reported)\b.{0,120}\b(?:retired|resigned|stepped down)"
)
NO_EVENT = _words(
    r"(?:chapter 11|bankruptcy) (?:practice|expertise)|"
    r"and restate[sd]|restated (?:cert|by|art)\w*|ignore .{0,20}instructions|"
    r"upon (?:[\w'’]+ ){0,4}(?:termination|resignation|retirement|departure|death|occurrence|event|default|"
    r"bankruptcy|delisting|change (?:of|in) control)"
)
# In a definition or a list of what could happen: "bankruptcy or insolvency".
ALARM_IN_THE_ABSTRACT = re.compile(
    rf"assessing|is a deficiency|events of default\b.{{0,60}}\binclud|^\W*(?-i:[a-z]).*;(?: and| or)?$|"
    rf"such as .{{0,80}}{ALARM.pattern}|"
    rf"^(?!.*\b(?:filed|received|identified)\b).*(?:{ALARM.pattern}(?:, [\w ]{{1,25}})*,? or\b|"
    rf"\bor (?:\w+ ){{0,2}}{ALARM.pattern})",
    re.I,
)
CUSTOMER_LEAVES = _words(
    r"(?:largest|biggest|principal|major) customer\b.{0,80}\b(?:(?:gave|given|served) (?:\w+ )?notice|"
    r"terminat(?:ed|es)|cancell?ed|(?:will|intends to|decided to) (?:terminate|end|stop|cease|not renew))|"
    r"lost (?:its|our) (?:largest|biggest|principal) customer"
)
_WRONGDOING = (
    r"fraud\w*|fabricat\w+|fak(?:e|ed|ing)|falsif\w+|inflat(?:ed|ing|es)|overstat\w+|misle\w+|manipulat\w+|"
    r"brib\w+|launder\w+|ponzi|sham|conceal\w+|hid(?:ing|es)?|undisclosed|round-?trip\w*|channel[- ]stuffing"
)
ALLEGATION = _words(
    _near(
        r"short[- ]sell(?:er|ing firm)|whistle-?blower", r"alleg\w+|accus\w+|report|claim\w*|says|said", 100
    )
    + r"|short report|strong sell(?: \w+)? opinion|"
    r"(?:we are|we.re|is|are|went|has gone) short (?:shares|the stock|(?-i:[A-Z$])\w*)|"
    r"(?:taken|took|holds?|have|disclosed) a short position|"
    rf"(?:alleg(?:es|ed|ing|ations?)|accus(?:es?|ed|ing)|we (?:believe|found|uncovered)|"
    rf"our (?:research|investigation))\b.{{0,140}}\b(?:{_WRONGDOING})"
)
ACCUSES = _words(r"accus(?:es|ed|ing)(?! (?:of|by|in))|alleg(?:es|ed|ing)|su(?:es|ed)(?! by)")
# A law firm's search for clients retells an old allegation every day for months.
SOLICITATION = _words(
    r"lead plaintiff|attorney advertising|contingency fee|"
    r"(?:investor|shareholder)s?.? rights (?:law |litigation )?firm|"
    r"investigat\w+ (?:\w+ ){0,3}claims (?:on behalf|against)|(?:encourages|reminds) (?:\S+ ){0,8}investors"
)
PROFIT_WARNING = _words(r"profit warning")
FORECAST = _words(
    r"(?:we|company|management|it)(?: \w+ly| also| now| still| do| continues? to)* "
    r"(?:expects?|anticipates?|forecasts?|projects?|estimates?(?=.{0,60}\b(?:will|to (?:add|be))\b))|expects|"
    r"(?:is|are) (?:now )?(?:expected|projected|estimated) to|we(?: are|.re)(?: now)? (?:expect|target|"
    r"project)ing|should (?:be|grow|decline)|"
    r"(?:our|the) (?:outlook|guidance) (?:for|reflects|assumes|is)|we(?:.re| are) providing assumes"
)
SURPRISE = _words(
    r"(?:beats|tops|misses|missing|beating) (?:[\w-]+ ){0,3}(?:estimates|expectations|forecasts)"
)
SPENDING = _words(r"capex|capital expenditures?|costs?|expenses")
LEGAL = _words(
    r"lawsuits?|su(?:ed|es)|antitrust|injunction|fined|fines? of|penalt(?:y|ies)|investigations?|probes?|"
    r"subpoenas?|"
    r"verdict|jury|class action|court|department of justice|doj|ftc|indict\w+|ruling|settle[sd]? with"
)
LEGAL_EVENT = _words(
    r"filed|fined|fines|su(?:ed|es)|ruled|rules|found|ordered|opened|opens|issued|awarded|verdict|indicted|"
    r"charged|"
    r"agreed to pay|settle[sd]|received|launche[sd]|violated|wins|loses|lost|won|dismissed"
)
LEGAL_WEIGHT = _words(
    r"antitrust|monopol\w+|fined|injunction|verdict|damages of|fraud|criminal|accounting|"
    r"department of justice|violat\w+"
)
PROCEDURE = _words(
    r"motions?|briefs?|statement of|hearing|schedul\w+|various|similar|derivative|stay(?:ed)?|petition|"
    r"notice of appeal|stipulat\w+|certiorari|counsel|plaintiffs?|affirmed|remand\w*|purportedly"
)
LEGAL_RELIEF = _words(
    r"dismiss(?:ed|es)|wins|won|cleared|in (?:our|the company.s) favou?r|drop(?:s|ped) (?:its|the)"
)
SETBACK = _words(
    r"tariffs?|export (?:controls?|licen[sc]\w+|restrictions?)|licen[sc]e requirements?|"
    r"requires? a licen[sc]e|sanctions|"
    r"impairment (?:charges?|of)|write-?(?:downs?|offs?)|charge (?:of|for|in|associated)|restructuring|"
    r"layoffs?|reduc\w+ (?:\w+ ){0,2}workforce|"
    r"lay(?:s|ing)? off|job cuts|recall(?:s|ed|ing)?(?! that|,)|shortages?|(?:supply|"
    r"capacity)[- ]constrain\w+|"
    r"data breach|cyber ?attack|ransomware|outage|rejects|rejected|complete response letter|on strike|"
    r"bann?(?:ed)?|headwinds?|pull[- ](?:ahead|"
    r"forward)|"
    r"(?:repeal|expiration|elimination|loss) of .{0,40}credits?|los(?:t|es|ing) (?:market share|"
    r"\w+ \w+ customer)|"
    r"licen[sc]e[sd]\b.{0,50}\b(?:ship|export|sales)"
)
SHOCK = _words(
    r"recall(?:s|ed)|data breach|cyber ?attack|ransomware|banned|layoffs|lays off|job cuts|halt(?:s|ed)|"
    r"fda rejects|complete response"
)
DEAL = _words(
    r"(?:to|will) (?:acquire|merge with|be acquired)|acquires|(?:completed|announced) (?:the|"
    r"its) (?:acquisition|sale)|"
    r"(?:definitive|merger) agreement|agree[sd] to (?:buy|sell)|takeover|spin[- ]?off|tender offer"
)
WIN = _words(
    r"(?:fda|food and drug administration)\)? (?:has )?(?:approve[sd]|granted (?:\w+ )?approval)|"
    r"(?:receive[sd]|won|wins) (?:\w+ )?fda approval|(?:awarded|won|wins) (?:\S+ ){1,6}contract"
)
PAYOUT = _words(r"repurchas\w+|buybacks?|dividends?|returned .{0,40}(?:share|stock)holders")
PAYOUT_CUT = _words(
    r"(?:cuts?|suspend\w*|reduc\w+|eliminat\w+) (?:\w+ ){0,3}(?:dividend(?! reinvest)|buybacks?)"
)
FINANCING = _words(
    r"capex|capital expenditures?|net cash was|total debt|public offering|convertible notes|"
    r"private placement|"
    rf"ended .{{0,30}}with .{{0,30}}cash|investing {SIGN}\d+"
)
RATING = _words(
    r"downgrade[sd]|upgrade[sd]? .{0,50}(?:to (?:buy|hold|neutral|outperform)|stock|shares)|price target|"
    r"(?:over|under)weight|(?:buy|"
    r"sell) rating"
)
PRODUCT = _words(
    r"launch(?:es|ed)?|unveil(?:s|ed)|approv(?:al|ed)|delay(?:s|ed)?|ramp\w*|production|demand|market share"
)

HYPOTHETICAL = _words(
    r"could|(?-i:may)|might|would|can|if|whether|no assurance|from time to time|in the event|risks? (?:of|"
    r"that)|any|potential"
)
HAPPENED = _words(
    r"incurred|recorded|informed us|fined|resigned|(?:was|were) (?:up|down)|we estimate|we expect"
)
DENIAL = _words(r"no|not|never|none|den(?:y|ies|ied)|without")
HEARSAY = _words(
    r"reportedly|rumou?r\w*|people familiar|sources sa\w+|according to a report|is said to|in talks"
)
OPINION = _words(
    r"(?:i|we) (?:think|believe|feel)|confident|optimistic|excited|pleased|proud|bullish|bearish"
)
ROUTINE = _words(
    r"forward-looking|refer to|see note|following table|webcast|replay|reconciliations?|ordinary course|"
    r"fair value|"
    r"amortiz\w+|deferred (?:revenue|tax)|unrecognized|recogniz(?:e|ed|es) (?:as|over|revenue|in)|hedg\w+|"
    r"derivative instr\w+|"
    r"rsus?|stock options?|10b5-1|leases?|effective tax rate|statutory|hypothetical|customer satisfaction|"
    r"incorporated (?:herein )?by reference|not material|immaterial|exclud(?:e|es) |oi&e|other income|"
    r"(?<!net )interest income|"
    r"accumulated|carrying|restated (?:certificate|bylaws|articles)|and restated|compensation (?:plan|"
    r"committee)|"
    r"ignore (?:\w+ ){1,3}instructions|consists? (?:primarily )?of|(?:will|to) (?:report|announce|host)|"
    r"expect to recognize|provision release|^cost of|net effect|as discussed in|self-funding|"
    r"exercisable|emerging growth company"
)

_UP = (
    r"up(?! to)|grew|grow(?:s|ing|th)?|increas\w+|higher|rose|rises?|record(?! as| on)|all-time high|"
    r"accelerat\w+|"
    r"expand\w+|improv\w+|beats?|exceed(?:ed|ing)|doubl(?:ed|ing)|jump\w+|surg\w+|strong\w*|upgrade[sd]|"
    r"rais(?:es|"
    r"ed)|soar\w+"
)
_DOWN = (
    r"down|fell|falls?|declin\w+|decreas\w+|lower(?:s|ed)?|drop\w*|weak\w*|miss(?:ed|es)|shr[ai]nk|slow\w+|"
    r"slump\w*|"
    r"plung\w+|downgrade[sd]|cuts?|unfavou?rable|loss of|delay(?:s|ed)"
)
MOVE = re.compile(rf"\b(?:(?P<up>{_UP})|{_DOWN})\b", re.I)
BURDEN = _words(
    r"(?<!-related )costs?|expenses?|opex|loss(?:es)?|debt|churn|charge-?offs?|write-?(?:downs?|offs?)|"
    r"delinquenc\w+|non-?performing|cancellations?"
)
BASELINE = re.compile(r"(?i)\b(?:against|compared (?:to|with)|versus|from|after) an? (?:\w+ )?loss\b.*")
