"""Parsed code, and positions in it."""

from outlayer.workspace.code import Code, Site, span_of

__all__ = ["Code", "Site", "span_of"]
