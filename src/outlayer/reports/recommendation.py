"""A recommendation as text, JSON, YAML, a snippet or a script."""

import json

from outlayer.advice import Recommendation
from outlayer.reports.page import Page


def print_recommendation(advice: Recommendation, page: Page, output_format: str = "text") -> None:
    match output_format:
        case "json":
            print(json.dumps(advice.to_dict(), indent=2), file=page.file)
        case "yaml":
            print(_yaml(advice), end="", file=page.file)
        case "code":
            page.code(advice.snippet)
        case "script":
            page.code(advice.script())
        case _:
            _text(advice, page)


def print_evidence(advice: Recommendation, page: Page, *, brief: bool = False) -> None:
    if advice.data:
        from outlayer.reports.evidence import print_labels

        print_labels(advice.data, page, advice.command, brief)
        for option, why in advice.hints.items():
            page.paragraph(why, "bold magenta", lead=f"Consider {option}. ")
        if not brief:
            page.line()


def _text(advice: Recommendation, page: Page) -> None:
    print_evidence(advice, page)
    page.paragraph(_title(advice), "bold")
    page.paragraph(advice.note)
    page.line()
    activation = "none (linear), so the model gives logits" if advice.from_logits else advice.activation
    page.field("Nodes", advice.reasons["nodes"], lead=str(advice.units))
    page.field("Activation", advice.reasons["activation"], lead=activation)
    page.field("Loss", advice.reasons["loss"], lead=_loss(advice))
    page.line()
    page.field("Labels", advice.label_format)
    page.field("Metrics", *(f"{name}: {why}" for name, why in advice.metric_reasons.items()))
    page.field("Prediction", advice.reading)
    page.field("Or use", *(f"{option}: {why}" for option, why in advice.alternatives.items()))
    page.field("Or --loss", ", ".join(advice.other_losses))
    for title, tip in advice.tips.items():
        page.field(title, tip)
    page.line()
    page.code(advice.snippet)


def _title(advice: Recommendation) -> str:
    parts = [
        advice.task,
        advice.classes and f"{advice.classes} classes",
        advice.per != "sample" and f"per {advice.per}",
    ]
    return f"Output layer for {', '.join(part for part in parts if part)} ({advice.plan.dialect.title})"


def _loss(advice: Recommendation) -> str:
    loss = advice.config["loss"]
    settings = loss.items() if isinstance(loss, dict) else ()
    return ", ".join([advice.loss, *(f"{name}={value}" for name, value in settings if name != "name")])


def _yaml(advice: Recommendation) -> str:
    """Short lists and mappings stay on one line; the head gets a line for each value, where lint can point."""
    import yaml

    blocks = []
    for key, value in advice.config.items():
        inline = key != "output" and isinstance(value, list | dict)
        blocks.append(yaml.safe_dump({key: value}, sort_keys=False, default_flow_style=None if inline else False))
    return "".join(blocks)
