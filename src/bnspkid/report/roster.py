"""Moved to lineup.py."""

from bnspkid.report.lineup import COLOURS, Entry, extent, percent, ticks
from bnspkid.report.lineup import lineup as roster

__all__ = ["COLOURS", "Entry", "extent", "percent", "roster", "ticks"]
