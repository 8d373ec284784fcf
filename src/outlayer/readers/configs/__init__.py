"""Read YAML, JSON and TOML configs: outlayer's own, Hugging Face's, and teams' own."""

from outlayer.errors import SkippedError, UnreadableError
from outlayer.readers.configs.sniffing import Signs
from outlayer.records import Pairing, Problem
from outlayer.rules import Rules
from outlayer.workspace import Workspace


def read_config(text: str, path: str, rules: Rules, workspace: Workspace) -> list[Pairing | Problem]:
    signs = Signs(text, rules)
    if not signs.worth_parsing:
        return []

    # Most runs meet no model config, and never pay for these.
    from outlayer.readers.configs.hugging_face import is_hugging_face, read_hugging_face
    from outlayer.readers.configs.hydra import compose
    from outlayer.readers.configs.own import is_own, read_own
    from outlayer.readers.configs.parsing import parse, resolve_placeholders
    from outlayer.readers.configs.teams import read_team_config
    from outlayer.readers.configs.tree import LimitError

    try:
        documents = parse(text, path)
    except UnreadableError as error:
        if isinstance(error, LimitError) or signs.surely_a_model_config:
            raise
        raise SkippedError(str(error)) from None
    results: list[Pairing | Problem] = []
    for document in documents:
        root = resolve_placeholders(compose(document, workspace))
        if root is document and is_own(root, rules):
            results += read_own(root, rules)
        elif path.lower().endswith(".json") and is_hugging_face(root):
            results += read_hugging_face(root)
        else:
            results += read_team_config(root, workspace, rules)
    return results
