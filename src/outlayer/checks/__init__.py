"""Checks judge pairings, and never know where one came from.

Each rule has its home in `catalogue`. `judging` runs them all, and `wording` makes findings of their faults.
"""

from outlayer.checks.judging import judge
from outlayer.checks.wording import make_finding

__all__ = ["judge", "make_finding"]
