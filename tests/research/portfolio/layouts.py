"""Made-up exports in the layouts that brokers and trackers write, with what each holds."""

LAYOUTS = {
    "statement in parts": (
        """Statement,Header,Field Name,Field Value
Account Information,Header,Field Name,Field Value
Account Information,Data,Account,U1234567
Long Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Cost Basis,Value,Code
Long Open Positions,Data,Summary,Stocks,USD,KO,30,1800,2100,
Long Open Positions,Total,,Stocks,USD,,,1800,2100,
Short Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Cost Basis,Value,Code
Short Open Positions,Data,Summary,Stocks,USD,GM,-100,-5000,-4800,
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Code
Trades,Data,Order,Stocks,USD,KO,"2026-12-01, 10:00:00",10,69,O
Trades,Data,Order,Stocks,USD,AMD,"2026-12-02, 10:00:00",-50,140,C
""",
        "KO=30@1800 GM=-100@-5000",
    ),
    "two exchanges": (
        """Symbol,Exchange,Quantity,Market Price Currency,Book Value (CAD),Book Value (Market),Book Currency
MSFT,NASDAQ,6,USD,3500,2500,USD
T,TSX,250,CAD,4800,4800,CAD
MSFT,TSX,90,CAD,2700,2700,CAD
BBD.B,Toronto Stock Exchange,4,CAD,300,300,CAD
ERIC B,Nasdaq Stockholm,7,SEK,70,500,SEK
""",
        "MSFT=6@2500 T.TO=250@4800 MSFT.TO=90@2700 BBD-B.TO=4@300",
    ),
    "asset classes": (
        """Asset Class,Description,Ticker,CUSIP,Quantity,Price,Value
Equity,COCA COLA CO,KO,191216100,25,70,1750
Fixed Income & Cash,ISHARES CORE U.S. AGGREGATE BOND ETF,AGG,464287226,310,100,31000
Fixed Income,PIMCO INCOME INSTL,PIMIX,,50,10,500
Fixed Income,AT&T INC 4.35% 03/01/2029,T,,1000,99,990
Fixed Income & Cash,BANK DEPOSIT SWEEP,QBANK,,640,1,640
""",
        "KO=25 AGG=310 PIMIX=50",
    ),
    "tracker": (
        """Symbol,Current Price,Date,Trade Date,Purchase Price,Quantity,Commission,Transaction Type
KO,70.2,2026/12/23,20250210,60,20.0,,BUY
KO,70.2,2026/12/23,20250811,65,7.0,,BUY
IBM,250.5,2026/12/23,20260302,200,40.0,,BUY
IBM,250.5,2026/12/23,20260402,220,15.0,,SELL
GM,48.1,2026/12/23,,,,,
""",
        "KO=27@1655 IBM=25 GM",
    ),
    "isins": (
        """Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR
CASH & CASH FUND (EUR),,,,EUR,"51,20","51,20"
COCA-COLA,US1912161007,14,"70,20",USD,"982,80","850,00"
BERKSHIRE B,US0846707026,2,"500,00",USD,"1000,00","860,00"
SOME UCITS ETF,IE00B3RBWM25,3,"120,00",EUR,"360,00","360,00"
""",
        "KO=14 BRK.B=2",
    ),
    "cusips": ("Name,CUSIP,Shares\nApple,37833100,5\nCoca-Cola,191216100,2\n", "AAPL=5 KO=2"),
    "snapshots": (
        """Date,Symbol,Quantity,Market Value
2026-10-31,KO,10,700
2026-10-31,GM,5,240
2026-11-30,KO,12,850
""",
        "KO=12",
    ),
    "bare snapshots": ("Date,Symbol,Quantity\n11/30/2026,KO,12\n10/31/2026,KO,10\n", "KO=12"),
    "lots": (
        """Date,Symbol,Quantity,Cost Basis,Market Value
2025-01-15,KO,10,600,700
2025-06-16,KO,5,340,350
""",
        "KO=15@940",
    ),
    "positions, then their lots and trades": (
        """Symbol,Quantity,Price,Average Cost
KO,15,70,60

Symbol,Date Acquired,Quantity,Cost Basis
KO,2025-01-15,10,600

Recent trades
Symbol,Quantity,Price,Total
GM,9,50,450
""",
        "KO=15@900",
    ),
    "lots under their total": (
        """Symbol,Quantity,Date Acquired,Cost Basis
KO,15,Multiple,900
KO,10,2025-01-15,600
ko,5,2025-06-16,300
GM,4,,200
,4,2025-02-03,200
""",
        "KO=15@900 GM=4@200",
    ),
    "advice and status": ("Symbol,Qty,Value,Action,Status\nKO,10,700,Sell,Open\nGM,3,0,,Closed\n", "KO=10"),
    "pence": ("Symbol,Market,Units held,Price (pence),Book cost (£)\nBP.,LSE,100,450,400\n", "BP.L=100@400"),
    "cost in another currency": ("Symbol,Shares,Cost Basis (EUR)\nKO,10,550\n", "KO=10"),
    "kinds of stock": ("Symbol,Type,Shares,Rating\nKO,Dividend,5,Sell\nAMD,Growth,2,Buy\n", "KO=5 AMD=2"),
}

OFX = """OFXHEADER:100
DATA:OFXSGML
VERSION:102

<OFX><INVSTMTMSGSRSV1><INVSTMTTRNRS><INVSTMTRS><DTASOF>20261223<CURDEF>USD
<INVACCTFROM><BROKERID>broker.example<ACCTID>00012345</INVACCTFROM>
<INVTRANLIST><BUYSTOCK><INVBUY><SECID><UNIQUEID>191216100</SECID><UNITS>999</INVBUY></BUYSTOCK></INVTRANLIST>
<INVPOSLIST>
<POSSTOCK><INVPOS><SECID><UNIQUEID>191216100</SECID><POSTYPE>LONG<UNITS>+0012.125</INVPOS></POSSTOCK>
<POSSTOCK><INVPOS><SECID><UNIQUEID>037833100</SECID><POSTYPE>SHORT<UNITS>3</INVPOS></POSSTOCK>
<POSOPT><INVPOS><SECID><UNIQUEID>OPT1</SECID><POSTYPE>LONG<UNITS>1</INVPOS></POSOPT>
<POSMF><INVPOS><SECID><UNIQUEID>PLAN1</SECID><POSTYPE>LONG<UNITS>8</INVPOS></POSMF>
</INVPOSLIST></INVSTMTRS></INVSTMTTRNRS></INVSTMTMSGSRSV1>
<SECLISTMSGSRSV1><SECLIST>
<STOCKINFO><SECINFO><SECID><UNIQUEID>191216100</SECID><SECNAME>COCA COLA<TICKER>KO</SECINFO></STOCKINFO>
<MFINFO><SECINFO><SECID><UNIQUEID>PLAN1</SECID><SECNAME>S&amp;P 500 POOL</SECINFO></MFINFO>
</SECLIST></SECLISTMSGSRSV1></OFX>
"""
