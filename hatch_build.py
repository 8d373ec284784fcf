"""Put the validated built-in rules in the wheel, so that no run has to parse them."""

import subprocess
import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileRules(BuildHookInterface):
    def initialize(self, version, build_data):
        program = "import sys; sys.path.insert(0, '.'); from outlayer.rules import load_rules; load_rules()"
        subprocess.run([sys.executable, "-B", "-c", program], cwd=Path(self.root, "src"), check=True)
        build_data["artifacts"].append("src/outlayer/rules/built_in.jsonl")
