"""Made-up SEC forms."""


def trade(
    code, shares=1000, price=50, *, note="", day="2025-09-02", table="nonDerivative", acquired=None, held="D"
):
    acquired = code in "PAM" if acquired is None else acquired
    mark = f'<footnoteId id="{note}"/>' if note else ""
    return f"""<{table}Transaction><securityTitle><value>Common Stock</value></securityTitle>
      <transactionDate><value>{day}</value></transactionDate>
      <transactionCoding><transactionCode>{code}</transactionCode>{mark}</transactionCoding>
      <transactionAmounts><transactionShares><value>{shares}</value></transactionShares>
        <transactionPricePerShare><value>{price}</value></transactionPricePerShare>
        <transactionAcquiredDisposedCode>{"A" if acquired else "D"}</transactionAcquiredDisposedCode>
      </transactionAmounts><ownershipNature>{held}</ownershipNature></{table}Transaction>"""


def form4(
    cik,
    *trades,
    owner="Insider One",
    plan_box=0,
    notes=None,
    form="4",
    symbol="ZZZT",
    role="isDirector",
    signed="",
):
    footnotes = "".join(f'<footnote id="{key}">{text}</footnote>' for key, text in (notes or {}).items())
    return f"""<?xml version="1.0"?><ownershipDocument><documentType>{form}</documentType>
      <periodOfReport>2025-09-02</periodOfReport>
      <issuer><issuerCik>{cik}</issuerCik><issuerName>Zed Tools</issuerName>
        <issuerTradingSymbol>{symbol}</issuerTradingSymbol></issuer>
      <reportingOwner><rptOwnerName>{owner}</rptOwnerName><{role}>1</{role}></reportingOwner>
      <aff10b5One>{plan_box}</aff10b5One>{"".join(trades)}<footnotes>{footnotes}</footnotes>
      <ownerSignature><signatureDate>{signed}</signatureDate></ownerSignature></ownershipDocument>"""


def form25(cik, security):
    return f"""<?xml version="1.0"?><notificationOfRemoval>
      <exchange><cik>1</cik><entityName>An Exchange</entityName></exchange>
      <issuer><cik>{cik}</cik><entityName>Zed Tools</entityName></issuer>
      <descriptionClassSecurity>{security}</descriptionClassSecurity></notificationOfRemoval>"""


def holding(cusip, shares, value, *, option="", unit="SH", issuer="SOME CORP"):
    return f"""<infoTable><nameOfIssuer>{issuer}</nameOfIssuer><titleOfClass>COM</titleOfClass>
      <cusip>{cusip}</cusip><value>{value}</value><putCall>{option}</putCall>
      <shrsOrPrnAmt><sshPrnamt>{shares}</sshPrnamt><sshPrnamtType>{unit}</sshPrnamtType></shrsOrPrnAmt>
      </infoTable>"""


def table(*holdings):
    return f"<informationTable>{''.join(holdings)}</informationTable>"


def cover(amendment=""):
    return f"""<edgarSubmission xmlns="http://www.sec.gov/edgar/thirteenffiler">
      <amendmentInfo><amendmentType>{amendment}</amendmentType></amendmentInfo></edgarSubmission>"""


def schedule13d(issuer, purpose, *, amendment="", percent="9.80"):
    """A fund and its founder report the same shares, as they do in real ones."""
    holders = "".join(
        f"""<reportingPersonInfo><reportingPersonName>{name}</reportingPersonName>
        <aggregateAmountOwned>9800000.00</aggregateAmountOwned><percentOfClass>{percent}</percentOfClass>
        <typeOfReportingPerson>{kind}</typeOfReportingPerson></reportingPersonInfo>"""
        for name, kind in (("Its Founder", "IN"), ("Example Fund LP", "PN"))
    )
    return f"""<edgarSubmission xmlns="http://www.sec.gov/edgar/schedule13D"><headerData>
    <submissionType>SCHEDULE 13D{"/A" if amendment else ""}</submissionType></headerData><formData>
    <coverPageHeader>{f"<amendmentNo>{amendment}</amendmentNo>" if amendment else ""}
    <securitiesClassTitle>Common Stock</securitiesClassTitle><dateOfEvent>03/03/2026</dateOfEvent>
    <issuerInfo><issuerCIK>{issuer:010d}</issuerCIK><issuerName>Acme Tools Inc</issuerName></issuerInfo>
    </coverPageHeader><reportingPersons>{holders}</reportingPersons>
    <items1To7><item4><transactionPurpose>{purpose}</transactionPurpose></item4></items1To7>
    <signatureInfo><signaturePerson><signatureDetails><date>03/09/2026</date></signatureDetails>
    </signaturePerson></signatureInfo></formData></edgarSubmission>"""
