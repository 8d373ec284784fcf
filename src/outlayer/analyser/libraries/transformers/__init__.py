"""Hugging Face: transformers, PEFT and Accelerate."""

from outlayer.analyser.engine import Call, Value
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.transformers import accelerate, configs, models, outputs, tables, trainer


@library.function("transformers", "*")
def by_ending(call: Call) -> Value:
    """Each architecture has its own classes, which only the ends of their names have in common."""
    if call.name.endswith("Config"):
        return configs.config(call)
    if call.name.endswith(("Tokenizer", "TokenizerFast")):
        return tables.tokenizer(call)
    if call.name[:1].isupper() and "Output" in call.name:
        return outputs.model_output(call)
    return call.unknown(f"`{call.spelling}` cannot be followed")
