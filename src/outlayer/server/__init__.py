"""`outlayer server`: lint's findings in an editor, through the Language Server Protocol.

`protocol` talks to the editor. A `session` checks the project with the open `documents` in place of their files, and
`diagnostics` and `actions` put what it finds in the protocol's terms.
"""

from outlayer.server.protocol import serve

__all__ = ["serve"]
