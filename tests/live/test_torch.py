"""`check` on real PyTorch modules. Each case is a call, and the rules that it must report."""

import pytest
from frameworks import Program, run_programs
from live.cases import LABELS, outcomes
from manual import code_blocks

pytestmark = pytest.mark.slow

SETUP = (
    LABELS
    + """
import functools, random, sys, types
import torch
import torch.nn.functional as F
import torch.utils.checkpoint
from torch import nn

x, steps, images = torch.randn(8, 4), torch.randn(8, 5, 4), torch.randn(8, 4, 6, 6)
CE, NLL, MSE = nn.CrossEntropyLoss(), nn.NLLLoss(), nn.MSELoss()
BCE, LOGITS = nn.BCELoss(), nn.BCEWithLogitsLoss()

class Net(nn.Module):
    def __init__(self, units, end=lambda z: z):
        super().__init__()
        self.body, self.head, self.end = nn.Linear(4, 6), nn.Linear(6, units), end
    def forward(self, x):
        return self.end(self.head(self.body(x).relu()))

class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.head = nn.LSTM(4, 6, batch_first=True), nn.Linear(6, 3)
    def forward(self, x, state=None):
        z, state = self.lstm(x, state)
        return self.head(z[:, -1]).softmax(-1), state

class OwnLoss(Net):
    def forward(self, features, labels):
        return {"loss": F.nll_loss(super().forward(features), labels)}

class Penalised(Net):
    def forward(self, features, labels, penalty=0.0):
        return CE(logits := super().forward(features), labels) + penalty, logits

class Staged(Net):
    def forward(self, x):
        first = super().forward(x)
        return first, torch.utils.checkpoint.checkpoint(torch.clone, first, use_reentrant=True)

def own(model, labels, **more):
    return check(model, x={"features": x, "labels": torch.tensor(labels[:8]), **more})

def spoils_its_graph(out, y):
    return CE(out, y) + out.exp().mul_(2).mean()

def edited(z):
    z = z.softmax(1)
    z[:] = z.log()
    return z

def ends(units, end, y, loss, x=x, **options):
    return check(Net(units, end), y, loss=loss, x=x, **options)

def plain(units, y, loss, x=x, **options):
    return check(Net(units), y, loss=loss, x=x, **options)
"""
)

CASES = {
    # The head
    "plain(3, ids, CE)": "",
    "plain(3, None, CE)": "",
    "plain(3, None, NLL)": "missing-activation",
    "ends(3, lambda z: F.softmax(z, dim=1), ids, CE)": "softmax-twice",
    "ends(3, lambda z: z.softmax(-1).float().view(-1, 3), ids, F.cross_entropy)": "softmax-twice",
    "ends(3, nn.Softmax(), ids, functools.partial(F.cross_entropy, label_smoothing=0.1))": "softmax-twice",
    "ends(3, nn.LogSoftmax(1), ids, CE)": "",
    "ends(3, nn.Softmax(1), ids, NLL)": "missing-log",
    "ends(3, lambda z: torch.log(z.softmax(1) + 1e-9), ids, NLL)": "",
    "ends(3, nn.LogSoftmax(0), ids, NLL)": "softmax-batch-axis",
    "ends(3, nn.ReLU(inplace=True), ids, CE)": "wrong-activation",
    "ends(3, lambda z: z / 0.07, ids, CE)": "",
    "ends(1, lambda z: z.sigmoid_().squeeze(1), flags, LOGITS)": "sigmoid-twice",
    "ends(1, lambda z: z.softmax(1)[:, 0], flags, BCE)": "softmax-one-node",
    "ends(2, lambda z: z.softmax(1)[:, 1], flags, BCE)": "unresolved",
    "ends(1, nn.Sequential(nn.Sigmoid(), nn.Dropout()), flags[:, None], BCE)": "layer-after-activation",
    "ends(3, edited, ids, NLL)": "unresolved",
    "ends(3, lambda z: z.softmax(1).cumsum(1), ids, CE)": "unresolved",
    "ends(3, lambda z: z if sys._getframe(1).f_locals['self'].training else z.softmax(1), ids, CE)": "",
    "check(nn.Sequential(nn.Linear(4, 5), nn.Linear(5, 3)), ids, loss=CE, x=x)": "linear-network",
    "check(nn.Sequential(nn.LazyLinear(3), nn.Softmax(1)), ids, loss=CE, x=x.double().numpy())": "softmax-twice",
    "check(nn.DataParallel(Net(3, nn.Softmax(1))), ids, loss=CE, x=x.tolist())": "softmax-twice",
    # Several results, and losses of the user's own
    "ends(3, lambda z: types.SimpleNamespace(logits=z.softmax(1)), ids, CE)": "softmax-twice",
    "ends(3, lambda z: {'aux': z.relu(), 'logits': z}, ids, CE)": "",
    "check(Recurrent(), ids, loss=CE, x=steps)": "softmax-twice",
    "ends(3, lambda z: (z.softmax(1), z), ids, CE)": "unresolved",
    "ends(3, lambda z: (z.softmax(1), z), ids, lambda out, y: CE(out[1], y))": "",
    "ends(3, lambda z: (z, z[:, 0].sigmoid()), (ids, prices), [CE, MSE])": "unreachable-targets",
    "ends(3, lambda z: {'a': z, 'b': z}, {'a': ids, 'b': ids + 1}, CE)": "label-range",
    "check(OwnLoss(3), x={'features': x, 'labels': torch.tensor(ids[:8])})": "missing-activation",
    "plain(3, ids + 1.0, lambda out, y: CE(out, y.long() - 1))": "",
    "plain(3, ids, lambda out, y: CE(out, y - 1))": "label-range",
    "plain(1, prices, lambda out, y: ((out - y) ** 2).mean())": "unresolved",
    "plain(3, ids, None)": "unresolved",
    "plain(3, None, nn.CTCLoss(), steps)": "missing-activation",
    # The labels
    "plain(3, ids + 1, CE)": "label-range",
    "plain(3, np.append(ids, -1), CE)": "label-range",
    "plain(3, np.append(ids, -100), CE)": "",
    "plain(3, np.append(ids, 255), nn.CrossEntropyLoss(ignore_index=255))": "",
    "plain(3, np.append(ids + 1, 255), nn.CrossEntropyLoss(ignore_index=255))": "label-range",
    "plain(1, flags[:, None], LOGITS)": "",
    "plain(1, 2 * flags[:, None] - 1, LOGITS)": "label-range",
    "plain(2, ids, CE)": "node-count",
    "plain(10, ids, CE)": "spare-nodes",
    "plain(10, ids[:8], CE)": "",
    "plain(10, ids[:8], CE, classes=3)": "spare-nodes",
    "plain(10, ids, CE, ignore='spare-nodes')": "",
    "plain(1000, np.arange(0, 1000, 7), CE)": "",
    "plain(3, one_hot, CE)": "",
    "ends(3, nn.LogSoftmax(1), one_hot, NLL)": "label-encoding",
    "plain(3, tags, LOGITS)": "",
    "plain(3, tags, CE)": "softmax-multilabel",
    "plain(1, prices[:, None], MSE)": "",
    "ends(1, torch.sigmoid, prices[:, None], MSE)": "unreachable-targets",
    "plain(1, prices, MSE)": "label-shape",
    "ends(1, torch.squeeze, prices[:, None], MSE)": "label-shape",
    "plain(3, ids[:, None], CE)": "label-shape",
    "plain(3, ids.astype('int32'), CE)": "label-dtype",
    "plain(1, ids[:, None] % 2, LOGITS)": "label-dtype",
    "ends(1, torch.sigmoid, flags[:, None].astype('float64'), BCE)": "label-dtype",
    "check(Net(1, torch.sigmoid).double(), flags[:, None].astype('float64'), loss=BCE, x=x.double())": "",
    "plain(1, ids[:, None], MSE)": "regression-loss-on-classes",
    "plain(1, ids[:, None], MSE, task='count')": "",
    "plain(1, ids[:, None], nn.PoissonNLLLoss())": "",
    "plain(1, ids[:, None], nn.PoissonNLLLoss(log_input=False))": "negative-rate",
    "plain(3, ids, CE, task='regression')": "wrong-loss-for-task",
    "plain(3, np.resize(ids, (200, 5)), CE, steps)": "label-shape",
    "plain(3, np.resize(one_hot, (200, 5, 3)), CE, steps)": "label-shape",
    "ends(3, lambda z: z.transpose(1, 2), np.resize(ids, (200, 5)), CE, steps)": "",
    "plain(3, np.resize(ids, (200, 5)), lambda out, y: CE(out.view(-1, 3), y.view(-1)), steps)": "",
    "check(nn.Conv2d(4, 2, 1), np.resize(ids % 2, (8, 6, 6)), loss=CE, x=images)": "",
    "check(nn.Conv2d(4, 2, 1), np.resize(ids, (8, 6, 6)), loss=CE, x=images)": "node-count",
    "check(nn.Sequential(nn.Conv2d(4, 4, 1), nn.Sigmoid()), images.sigmoid(), loss=MSE, x=images)": "",
    "plain(3, torch.tensor(ids), CE)": "",
    "plain(3, ids.tolist(), CE)": "",
    "plain(3, pd.Series(ids, dtype='Int64'), CE)": "",
    "plain(3, pd.DataFrame(tags), LOGITS)": "",
    "plain(3, pd.Series(names, dtype='category'), CE)": "label-dtype",
    "plain(1, [[1.0], [None], [0.0]], LOGITS)": "label-range",
    "ends(1, torch.squeeze, np.append(prices, np.nan), lambda out, y: MSE(out[y == y], y[y == y]))": "",
    # A loss that cannot train, and near misses
    "plain(3, ids, nn.CrossEntropyLoss(weight=torch.ones(2)))": "broken-loss",
    "plain(3, ids, nn.CrossEntropyLoss(weight=torch.ones(3).double()))": "broken-loss",
    "plain(3, ids, nn.CrossEntropyLoss(weight=torch.zeros(3)))": "broken-loss",
    "plain(3, ids, nn.CrossEntropyLoss(weight=torch.ones(3)))": "",
    "plain(3, ids, nn.CrossEntropyLoss(weight=torch.ones(2)), ignore='broken-loss')": "",
    "plain(3, tags, nn.BCEWithLogitsLoss(pos_weight=torch.ones(2)))": "broken-loss",
    "plain(3, ids, CE, x * torch.nan)": "broken-loss",
    "plain(3, ids, CE, x[:1] * torch.nan)": "broken-loss",
    "plain(3, ids, nn.CrossEntropyLoss(reduction='none'), x * torch.nan)": "broken-loss",
    "plain(3, ids * 0 - 100, CE)": "broken-loss",
    "plain(1, prices[:, None] * 1e30, MSE)": "broken-loss",
    "plain(3, ids, spoils_its_graph)": "broken-loss",
    "plain(3, ids, lambda out, y: {'loss': CE(out, y) / 0})": "broken-loss",
    "ends(1, torch.squeeze, np.append(prices, 0), lambda out, y: MSE(out, y) + (out / y).mean())": "broken-loss",
    "plain(3, ids, lambda out, y: CE(out, y) + (out * torch.nan).log().nan_to_num().mean())": "",
    "plain(3, ids, lambda out, y: CE(out, y) + CE(out, y * 0 - 100).nan_to_num())": "",
    "ends(3, lambda z: (z, z * torch.nan), (ids, ids), [CE, CE])": "broken-loss",
    "ends(3, lambda z: (z, z * torch.nan), (ids, ids), [CE, None])": "",
    "ends(3, lambda z: z.masked_fill(torch.arange(3) == 2, -torch.inf), ids[:8], CE)": "broken-loss",
    "ends(3, lambda z: z.masked_fill(torch.arange(3) == 2, -torch.inf), ids, CE)": "",
    "plain(3, np.append(ids, 255), nn.CrossEntropyLoss(ignore_index=255), x[:1])": "",
    "ends(1, lambda z: z * 0 + 2, flags[:, None], BCE)": "broken-loss",
    "plain(3, ids.astype('int32'), CE, ignore='label-dtype')": "",
    "check(Net(3).requires_grad_(False), ids, loss=CE, x=x)": "",
    "check(Staged(3), ids, loss=lambda out, y: CE(out[0], y) + CE(out[1], y), x=x)": "",
    "own(Penalised(3), ids)": "",
    "own(Penalised(3), ids, penalty=torch.inf)": "broken-loss",
    "own(Penalised(3), ids * 0 - 100)": "broken-loss",
    # Misuse
    "check(Net(3), ids, loss=CE)": "x: a PyTorch module shows its head",
    "plain(3, ids, CE, x.T)": "x: the model failed on it",
    "plain(3, ids, CE, torch.utils.data.DataLoader(x))": "x: should be one batch",
    "plain(3, ids, nn.CrossEntropyLoss)": "loss: is a class",
    "plain(3, ids, 'mse')": "loss: should be a criterion",
    "plain(3, [[1], [1, 2]], CE)": "y: should hold a number",
    "plain(3, [], CE)": "y: is empty",
    "plain(3, iter(ids), CE)": "y: should be an array",
}

STATE = """
class Restless(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.lazy = nn.Embedding(9, 4, max_norm=0.1), nn.LazyLinear(6)
        self.norm, self.drop, self.head = nn.BatchNorm1d(6), nn.Dropout(), nn.Linear(6, 3)
        self.calls, self.seen, self.fails = 0, [], False
    def forward(self, tokens):
        self.calls += 1
        self.seen.append(random.random() + np.random.rand())
        out = self.head(self.drop(self.norm(self.lazy(self.embed(tokens.add_(1))))))
        assert not self.fails
        return out

def state():
    tensors = [each for each in (*model.parameters(), *model.buffers()) if not nn.parameter.is_lazy(each)]
    return repr([
        [(each.tolist(), each.data_ptr(), each.grad) for each in tensors], tokens, model.calls, model.seen,
        [(type(each), each.training, len(each._forward_pre_hooks)) for each in model.modules()], model,
        torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1:], type(model.lazy.weight),
    ])

model, tokens = Restless().eval(), torch.arange(8)
model.drop.train()
model.head.weight.grad = torch.ones(3, 6)
states = [state()]
with torch.inference_mode():
    passed = bool(check(model, ids, loss=CE, x=tokens))
states.append(state())
model.fails = True
failure = outcome(lambda: check(model, ids, loss=CE, x=tokens))
states.append(state())
model.fails = False
model(tokens).sum().backward()
"""

PARTS = """
import collections, dataclasses, logging, queue

@dataclasses.dataclass(slots=True)
class Slotted:
    steps: int = 0

class Counter:
    def __init__(self):
        self.count = 0
    def hook(self, *_):
        self.count += 1

class Writer(Counter):
    def __init__(self):
        self.count, self.pending = 0, queue.Queue()

class Hoarder(nn.Linear):
    shared, total = {}, 0
    def __init__(self, fails=False):
        super().__init__(4, 3)
        self.fails, self.slotted, self.log, self.writer = fails, Slotted(), logging.getLogger(), Writer()
        self.config = types.SimpleNamespace(inner=Counter())
        self.recent, self.array = collections.deque([1, 2], 2), np.zeros(2)
        self.cache, self.state = collections.OrderedDict(a=1, b=2), self.bias * 2
        self.register_forward_hook(Counter().hook)
    def forward(self, x):
        self.config.inner.count += 1
        self.config.added = self.weight.tag = True
        self.slotted.steps += 1
        self.recent.append(3)
        self.array += 1
        self.state += 1
        self.cache.move_to_end("a")
        self.shared[len(self.shared)] = 1
        Hoarder.total += 1
        self.writer.hook()
        self.weight.register_hook(lambda grad: grad * 0)
        self.bias.requires_grad_(False)
        assert not self.fails
        return super().forward(x)

def parts(model):
    (hook,) = model._forward_hooks.values()
    weight = vars(model.weight), model.weight._backward_hooks, model.weight.grad, model.bias.requires_grad
    found = dict(
        config=(list(vars(model.config)), model.config.inner.count), slotted=model.slotted, recent=model.recent,
        array=model.array, state=model.state.tolist(), cache=model.cache, on_class=(model.shared, model.total),
        hook=hook.__self__.count, weight=weight, writer=model.writer.count,
    )
    return {name: repr(part) for name, part in found.items()}

def changed(model):
    before = parts(model)
    verdict = outcome(lambda: check(model, ids, loss=CE, x=x))[:2]
    return verdict, [name for name, part in parts(model).items() if part != before[name]]
"""


@pytest.fixture(scope="module")
def results():
    (example, *_), (shown, *_) = code_blocks("check.md", "python"), code_blocks("check.md", "text")
    programs = {
        "cases": outcomes(SETUP, CASES),
        "state": Program(SETUP + STATE, wanted=("len(set(states))", "passed", "failure[:3]", "model.lazy.in_features")),
        "parts": Program(SETUP + PARTS, wanted=("changed(Hoarder())", "changed(Hoarder(fails=True))")),
        "train.py": Program(example, wanted=("str(report).replace('<train.py>', 'train.py') + '\\n'",)),
        "imports": Program("import sys", wanted=("{'keras', 'tensorflow', 'jax'} & sys.modules.keys()",)),
    }
    return run_programs("torch", programs) | {"shown": shown}


@pytest.mark.parametrize("call", CASES)
def test_verdict(results, call):
    found, expected = results["cases"][0][call], CASES[call]
    assert found.startswith(expected) if ":" in expected else found == expected


def test_nothing_changes_even_when_the_model_fails(results):
    assert results["state"] == [1, True, "x: ", 4]


def test_every_part_is_put_back_but_one_that_works_with_a_thread(results):
    assert results["parts"] == [("", ["writer"]), ("x:", ["writer"])]


def test_the_manual_shows_the_real_report(results):
    assert results["train.py"] == [results["shown"]]


def test_no_other_framework_is_imported(results):
    assert results["imports"] == [set()]
