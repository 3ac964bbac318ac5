"""The guided set-up behind `finagent init`."""
