#!/usr/bin/env python
from finagent.cli import main

if __name__ == "__main__":
    main()
