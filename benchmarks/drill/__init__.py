"""Runs the real service under injected faults, and checks its promises. See docs/fault-drill.md."""
