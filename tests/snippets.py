import re

import outlayer

UNFOLLOWED = {"tweedie_loss"}  # lint does not take a power for a loss


def source_faults(write, recommendations, source=lambda advice: advice.snippet):
    """The programs in which lint finds something, or whose loss it does not check."""
    distinct = {source(advice): advice.loss for advice in recommendations}
    paths = [write(f"snippet{at}.py", program.encode()) for at, program in enumerate(distinct)]
    report = outlayer.lint(paths)
    faults = []
    for path, (program, loss) in zip(paths, distinct.items(), strict=True):
        found = [finding.message for finding in report.findings if finding.span.path == path.name]
        reasons = {pairing.reason for pairing in report.pairings if pairing.span.path == path.name}
        if found or (loss not in UNFOLLOWED and reasons != {None}):
            faults.append((found, reasons, program))
    return faults


def briefly(program, epochs=12):
    """The program with fewer epochs and even batches, to keep a test quick."""
    shortened, count = re.subn(r"(most_epochs, patience, last_epochs) = .*", rf"\1 = {epochs}, 5, 2", program)
    assert count == 1
    return shortened.replace("len(train) // 8 + 1", "-(-len(train) // 8)")
