"""Turn findings into edits, and edits into files.

A rule's remedies, in `checks`, say what a pairing should become, and `planning` picks one that harms no other pairing.
`python` and `configs` spell it as edits, `documents` applies them to a file's bytes, and `writing` saves those.
"""
