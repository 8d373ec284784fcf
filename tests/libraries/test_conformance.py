import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_rows_and_handlers_agree_with_the_installed_libraries():
    script = Path(__file__).with_name("conformance.py")
    environment = os.environ | {"KERAS_BACKEND": "tensorflow", "HF_HUB_OFFLINE": "1"}
    process = subprocess.run([sys.executable, "-P", script], env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr[-4000:]
    report = json.loads(process.stdout.splitlines()[-1])
    assert report["faults"] == []
    assert report["rows"] > 1000
    assert report["handlers"] > 100
