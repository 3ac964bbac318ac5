from finagent.cli import main

main()
