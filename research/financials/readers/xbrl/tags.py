"""The US GAAP and IFRS tags behind each measure. Within one filing, the first that is listed wins."""

DOMESTIC_FORMS = {"10-K", "10-Q", "10-K/A", "10-Q/A", "10-KT", "10-QT"}
FOREIGN_FORMS = {"20-F", "20-F/A", "40-F", "40-F/A", "6-K", "6-K/A"}
FORMS = DOMESTIC_FORMS | FOREIGN_FORMS
TAXONOMIES = ("dei", "us-gaap", "ifrs-full")

CONTRACT_REVENUE = (
    "RevenueFromContractWithCustomerExcludingAssessedTax",
    "RevenueFromContractWithCustomerIncludingAssessedTax",
    "RevenueFromContractsWithCustomers",
)
"""By definition these leave out interest, rent and insurance premiums."""

TAGS = {
    # Any of these may be tagged on a mere part of revenue, so `total_revenue` chooses among them.
    "revenue": (
        "Revenues",
        "RevenuesNetOfInterestExpense",
        "Revenue",
        *CONTRACT_REVENUE,
        "RegulatedAndUnregulatedOperatingRevenue",
        "RealEstateRevenueNet",
        "SalesRevenueNet",
    ),
    "gross_profit": ("GrossProfit",),
    "cost_of_revenue": ("CostOfRevenue", "CostOfGoodsAndServicesSold", "CostOfSales"),
    "operating_income": ("OperatingIncomeLoss", "ProfitLossFromOperatingActivities"),
    "net_income": ("NetIncomeLoss", "ProfitLossAttributableToOwnersOfParent", "ProfitLoss"),
    "eps": (
        "EarningsPerShareDiluted",
        "EarningsPerShareBasicAndDiluted",
        "DilutedEarningsLossPerShare",
        "BasicAndDilutedEarningsLossPerShare",
    ),
    "net_interest_income": ("InterestIncomeExpenseNet", "InterestRevenueExpense"),
    "noninterest_income": ("NoninterestIncome",),
    "credit_costs": (
        "ProvisionForLoanLeaseAndOtherLosses",
        "ProvisionForLoanAndLeaseLosses",
        "FinancingReceivableExcludingAccruedInterestCreditLossExpenseReversal",
        "ProvisionForLoanLossesExpensed",
        "ImpairmentLossImpairmentGainAndReversalOfImpairmentLossDeterminedInAccordanceWithIFRS9",
    ),
    "premiums": ("PremiumsEarnedNet", "InsuranceRevenue"),
    "rent": ("OperatingLeaseLeaseIncome", "OperatingLeasesIncomeStatementLeaseRevenue", "RentalIncome"),
    "operating_cash_flow": (
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
        "CashFlowsFromUsedInOperatingActivities",
    ),
    "capital_spending": (
        "PaymentsToAcquirePropertyPlantAndEquipment",
        "PaymentsToAcquireProductiveAssets",
        "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
    ),
    # A filer may use the first two for different sums, one in its cash flows and one among its costs.
    "depreciation_and_amortization": (
        "DepreciationDepletionAndAmortization",
        "DepreciationAmortizationAndAccretionNet",
        "AdjustmentsForDepreciationAndAmortisationExpense",
    ),
    "expensed_depreciation": ("DepreciationAndAmortization", "DepreciationAndAmortisationExpense"),
    "depreciation": ("Depreciation",),
    "amortization": ("AmortizationOfIntangibleAssets",),
    "dividend": ("CommonStockDividendsPerShareDeclared", "CommonStockDividendsPerShareCashPaid"),
    "cash": (
        "CashAndCashEquivalentsAtCarryingValue",
        "CashAndCashEquivalents",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
    ),
    "short_investments": (
        "MarketableSecuritiesCurrent",
        "ShortTermInvestments",
        "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
        "DebtSecuritiesCurrent",
    ),
    "assets": ("Assets",),
    "liabilities": ("Liabilities",),
    "equity": (
        "StockholdersEquity",
        "EquityAttributableToOwnersOfParent",
        "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
        "Equity",
    ),
    "preferred": (
        "PreferredStockValue",
        "PreferredStockIncludingAdditionalPaidInCapitalNetOfDiscount",
        "PreferredStockIncludingAdditionalPaidInCapital",
    ),
    "all_debt": ("DebtLongtermAndShorttermCombinedAmount", "DebtAndCapitalLeaseObligations", "Borrowings"),
    "long_debt": ("LongTermDebt", "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities"),
    "long_debt_due_later": (
        "LongTermDebtNoncurrent",
        "LongTermDebtAndCapitalLeaseObligations",
        "NoncurrentPortionOfNoncurrentBorrowings",
        "LongtermBorrowings",
    ),
    "long_debt_due_soon": (
        "LongTermDebtCurrent",
        "LongTermDebtAndCapitalLeaseObligationsCurrent",
        "CurrentPortionOfLongtermBorrowings",
    ),
    "short_debt": ("ShortTermBorrowings", "ShorttermBorrowings", "CommercialPaper"),
    "commercial_paper": ("CommercialPaper",),
    "debt_due_soon": ("DebtCurrent", "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings"),
    "convertibles_due_later": ("ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable"),
    "convertibles_due_soon": ("ConvertibleDebtCurrent", "ConvertibleNotesPayableCurrent"),
    "shares": ("EntityCommonStockSharesOutstanding",),
    "diluted_shares": ("WeightedAverageNumberOfDilutedSharesOutstanding", "AdjustedWeightedAverageShares"),
}

INTEREST_INCOME, ALL_COSTS = "InterestAndDividendIncomeOperating", "CostsAndExpenses"
IFRS_LENDERS_REVENUE = "RevenueAndOperatingIncome"
"""Read to choose and check revenue, and not stored."""
KNOWN = {INTEREST_INCOME, ALL_COSTS, IFRS_LENDERS_REVENUE, *(tag for tags in TAGS.values() for tag in tags)}
