"""What the portfolio is exposed to, by sector and by security, looking through its funds."""
