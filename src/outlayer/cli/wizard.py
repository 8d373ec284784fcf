"""outlayer wizard"""

import sys

from outlayer.cli.options import Color, RulesFile


def wizard(rules: RulesFile = None, color: Color = "auto") -> None:
    """Answer up to five plain questions, and get a recommendation."""
    from outlayer.advice.answers import Answers
    from outlayer.advice.command import command_for
    from outlayer.advice.data import read_data
    from outlayer.advice.interview import interview
    from outlayer.advice.recommendation import recommend
    from outlayer.cli.dialogue import Dialogue
    from outlayer.labels import Labels
    from outlayer.reports.page import Page
    from outlayer.reports.reading import reading_progress
    from outlayer.reports.recommendation import print_recommendation
    from outlayer.rules import load_rules

    known = load_rules(rules)

    def read_file(answers: Answers) -> Labels:
        with reading_progress(sys.stderr) as on_progress:
            return read_data(answers, known, on_progress)

    answers, plan = interview(known, Dialogue(Page(sys.stderr, color)), read_file)
    page = Page(sys.stdout, color)
    print_recommendation(recommend(plan, rules), page)
    page.line("\nFor the same advice without the questions, run:")
    page.line(command_for(answers, rules), "bold")
