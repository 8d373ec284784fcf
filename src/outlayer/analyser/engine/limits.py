"""Budgets. They count steps, not seconds, so that results repeat."""

STEPS_PER_ENTRY = 200_000  # for each top-level statement, and each function that nobody calls
STEPS_PER_FILE = 600_000
IDLE_STEPS = 1_000  # that a function may take, over all its calls, beyond those that it earns:
STEPS_PER_LAYER = 150  # by making or applying a layer
STEPS_PER_LOSS = 20_000  # or by reaching a loss
STEPS_PER_SETTING = 30  # or by going through a config
IDLE_STEPS_PER_CALL = 400  # that count, so that one costly callee does not bar its callers
CALL_DEPTH = 24
RECURSION = 2  # frames of one function on one object
NESTING = 4  # and on any objects
CONDITIONS = 64  # that hold at once
ALTERNATIVES = 32  # values that one variable may hold
FORKED_NAMES = 6  # of models, that an option may pick from in one run. Beyond that, each has a run of its own
MODELS = 4  # in a list, that an unknown index may pick from
UNROLLED = 24  # turns of a loop
UNROLLED_NAMES = 300  # turns of a short loop that copies settings
UNROLLED_NUMBERS = 8  # turns of a loop over numbers
ITEMS = 2_000  # in a container or a string
COMPILATIONS = 1_000  # of Keras models, in one file
RUNS = 48  # of one file, with other configs or options
STEPS_OF_RUNS = 300_000  # after which no further run of a file starts
FRUITLESS_RUNS = 3  # in a row that show no new head or loss, after which the other alternatives are left out
