"""`check` on tiny Transformers models, which choose their loss from the labels that they first see."""

import pytest
from frameworks import Program, run_programs

pytestmark = pytest.mark.slow

SETUP = """
import copy, torch, transformers as T
from outlayer import OutlayerError, check

tokens, ids = torch.arange(40).view(8, 5), torch.arange(8) % 3
SMALL = dict(vocab_size=50, hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=2)

def bert(labels, kind=T.BertForSequenceClassification, **options):
    return kind(T.BertConfig(**SMALL, num_labels=labels, **options)).eval()

def llama():
    return T.LlamaForCausalLM(T.LlamaConfig(**SMALL)).eval()

def state(model):
    weights = {name: each.tolist() for name, each in model.state_dict().items()}
    layers = [(list(vars(each)), each.training, len(each._forward_hooks)) for each in model.modules()]
    return repr([vars(model.config), vars(getattr(model, "generation_config", model.config)), weights, layers])

def trains(model, x):
    try:
        loss = copy.deepcopy(model).train()(**x)[0]
        loss.backward()
    except (ValueError, RuntimeError, IndexError):
        return False
    return bool(loss.isfinite())

def judged(model, labels, **more):
    x, before = {"input_ids": tokens, "labels": labels, **more}, state(model)
    try:
        report = check(model, x=x)
        verdict = "ok" if report else " ".join(each.rule for each in report.findings)
    except OutlayerError:
        verdict = "raises"
    return verdict, trains(model, x), state(model) == before

def cached():
    cache = T.DynamicCache(config=(model := llama()).config)
    report = check(model, x={"input_ids": tokens, "labels": tokens, "past_key_values": cache})
    return report.ok, cache.get_seq_length()
"""
CASES = {
    "bert(3), ids": "ok",
    "bert(3), ids, return_dict=False": "ok",
    "bert(3), ids, output_hidden_states=True": "ok",
    "bert(3), torch.eye(3)[ids]": "ok",
    "bert(1), ids / 7": "ok",
    "bert(3, T.BertForTokenClassification), torch.where(tokens % 2 == 0, tokens % 3, -100)": "ok",
    "llama(), tokens": "ok",
    "bert(3), ids + 1": "label-range",
    "bert(3), ids.float()": "label-encoding",
    "bert(3), ids.int()": "label-dtype",
    "bert(3), torch.eye(3)[ids].long()": "broken-loss",
    "bert(3), ids[:6]": "broken-loss",
    "bert(3), ids * 0 - 100": "broken-loss",
    "bert(3), ids * 0 - 100, return_dict=False": "broken-loss",
    "bert(3, problem_type='multi_label_classification'), torch.eye(3)[ids].long()": "label-dtype",
    "bert(3, T.BertForTokenClassification), tokens[:, :4] % 3": "broken-loss",
    "llama(), tokens * 0 - 100": "broken-loss",
    "llama(), tokens[:, 1:]": "broken-loss",
    "bert(3), ids, token_type_ids=tokens": "raises",
}


@pytest.fixture(scope="module")
def results():
    program = Program(SETUP, wanted=(*(f"judged({case})" for case in CASES), "cached()"))
    return dict(zip([*CASES, "cached"], run_programs("torch", {"all": program})["all"], strict=True))


@pytest.mark.parametrize("case", CASES)
def test_only_what_trains_is_approved_and_the_model_stays_as_it_was(results, case):
    assert results[case] == (CASES[case], CASES[case] == "ok", True)


def test_a_cache_in_the_batch_stays_empty(results):
    assert results["cached"] == (True, 0)
