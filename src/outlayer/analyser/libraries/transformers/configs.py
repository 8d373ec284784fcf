"""A model's config, which sizes its head and picks its loss."""

from outlayer.analyser.engine import Call, Dict, Extensible, Instance, Run, Site, Unknown, Value, as_int
from outlayer.analyser.libraries.core.arguments import units_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.outputs.flow import Units


class Config(Extensible):
    """What the code does not set comes from a checkpoint, and so is unknown."""

    def __init__(self) -> None:
        self.settings = Unknown()
        self.settings.parts = {}
        self.places: dict[str, Site] = {}  # where each setting is given
        self.count_words: Units = None  # the code's own, for the number of labels

    def updated(self, call: Call) -> Config:
        """A copy, with the keywords of a call."""
        changed = Config()
        changed.settings.parts = (self.settings.parts or {}) | dict(call.keywords.items())
        changed.places = self.places | {name: call.site_of(None, name) for name in call.keywords}
        changed.count_words = units_of(call, None, "num_labels") if "num_labels" in call.keywords else self.count_words
        if "id2label" in call.keywords and "num_labels" not in call.keywords:
            changed._count_names(call.run, call.raw(None, "id2label"), call.site_of(None, "id2label"))
        return changed

    def units(self, run: Run) -> Units:
        count = as_int(run.definite(self.attribute(run, "num_labels")))
        return count or (self.count_words if isinstance(self.count_words, str) else None)

    def attribute(self, run: Run, name: str) -> Value:
        return self.settings.attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        self.settings.set_attribute(run, name, value)
        self.places[name] = run.site
        if name == "id2label":
            self._count_names(run, value, run.site)

    def invoke(self, name: str, call: Call) -> Value:
        if name == "update" and isinstance(changes := call.arg(0), Dict) and not changes.open:
            for key, value in changes.entries.items():
                self.set_attribute(call.run, str(key), value)
        elif name.startswith("update"):
            self.settings.parts = {}
        return call.unknown()

    def _count_names(self, run: Run, names: Value, place: Site) -> None:
        count = names.view(run, "keys").length(run) if isinstance(names, Dict) else Unknown()
        self.settings.set_attribute(run, "num_labels", count)
        self.places["num_labels"] = place


@library.function("transformers", "PretrainedConfig PreTrainedConfig")
def config(call: Call) -> Value:
    return Config().updated(call)


def as_config(value: Value) -> Config:
    """The library's part of a config, which may be of a project's subclass."""
    value = value.base if isinstance(value, Instance) else value
    return value if isinstance(value, Config) else Config()
