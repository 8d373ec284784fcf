"""The project's files, as every other part of outlayer sees them."""

from outlayer.workspace.files import Workspace

__all__ = ["Workspace"]
