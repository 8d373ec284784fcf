import json

import pytest

CE = "loss: CrossEntropyLoss\n"
CCE = "loss: categorical_crossentropy\n"
SPARSE = "loss: sparse_categorical_crossentropy\n"


@pytest.mark.parametrize(
    ("config", "rule"),
    [
        (
            "model: {final_activation: softmax}\ntraining: {criterion: {_target_: torch.nn.CrossEntropyLoss}}",
            "softmax-twice",
        ),
        ("MODEL: {LastActivation: nn.Sigmoid()}\nTRAIN: {LOSS_FN: BCEWithLogitsLoss}", "sigmoid-twice"),
        (
            "model: {init_args: {head: {activation: sigmoid}, loss: "
            "{class_path: keras.losses.BinaryCrossentropy, init_args: {from_logits: true}}}}",
            "sigmoid-twice",
        ),
        ("a: {b: {data: {n_classes: 10}, model: {head: {out_features: 5}}, " + SPARSE + "}}", "node-count"),
        ("act: softmax\nfinal_activation: ${act}\n" + CE, "softmax-twice"),
        ("layers: [{units: 8, activation: relu}, {units: 1, activation: softmax}]\nloss: mse", "softmax-one-node"),
        ("layers: [{Linear: {out_features: 3}}, Softmax]\n" + CE, "softmax-twice"),
        ("num_classes: 3\nlayers: [{type: Dense, units: 3, activation: relu}]\n" + CCE, "wrong-activation"),
        ("heads: {a: {activation: linear, loss: mse}, b: {activation: softmax, " + CE + "}}", "softmax-twice"),
        ("task: multi-label\nmodel: {output_activation: softmax}", "softmax-multilabel"),
        ("final_activation: null\n" + CCE, "missing-activation"),
        ("model: {_target_: torch.nn.Sequential, _args_: [{_target_: torch.nn.Softmax}]}\n" + CE, "softmax-twice"),
        ("head: [{type: Linear, out_features: 4}, {type: Softmax}]\n" + CE, "softmax-twice"),
        ("head: {out_features: 5, activation: relu}\n" + CE, "wrong-activation"),
        ("layers: [{units: 3, activation: softmax}, {type: Dropout, rate: 0.5}]\n" + CCE, "layer-after-activation"),
        ("model: {resnet: {final_activation: softmax}}\ntraining: {" + CE + "}", "softmax-twice"),
        ("model: {encoder: {activation: relu}, decode_head: {activation: softmax}}\n" + CE, "softmax-twice"),
        ("final_activation: softmax\nfinetune: {" + CE + "}", "softmax-twice"),
        ("models: {a: {final_activation: softmax}, b: {final_activation: log_softmax}}\n" + CE, "softmax-twice"),
        ("experiments: [{final_activation: softmax}, {final_activation: linear}]\n" + CE, "softmax-twice"),
        ("a: {b: {output_units: 1, output_activation: softmax}}", "softmax-one-node"),
        ("num_classes: 1\nfinal_activation: softmax\nloss: binary_crossentropy", "softmax-one-node"),
        ("model.final_activation: softmax\ntrain." + CE, "softmax-twice"),
        ("final_activation: softmax\nloss: cross_entropy\noptimizer: {_target_: torch.optim.SGD}", "softmax-twice"),
        ("model: {num_labels: 1, problem_type: single_label_classification}", "categorical-one-node"),
    ],
)
def test_faults_are_found_by_key(config, rule, found):
    assert found(config) == [rule]


@pytest.mark.parametrize(
    "config",
    [
        "model: {activation: relu, num_classes: 3}\n" + CCE,
        "final_activation: ${elsewhere.act}\n" + CCE,
        "final_activation: !ref softmax\n" + CE,
        "final_activation: linear\nloss: cross_entropy",
        "final_activation: linear\nloss: binary_cross_entropy",
        "final_activation: softmax\nloss: {_target_: src.losses.CrossEntropyLoss}",
        "final_activation: linear\nfrom_logits: true\n" + CCE,
        "final_activation: linear\nloss_options: {from_logits: true}\n" + CCE,
        "final_activation: linear\nloss: keras.losses.BinaryCrossentropy(from_logits=True)",
        "final_activation: softmax  # only at inference\n" + CE,
        "inference: {final_activation: softmax}\n" + CE,
        "model: {encoder: {output_activation: relu}}\n" + CE,
        "head: {out_channels: 1, loss: {type: CrossEntropyLoss, use_sigmoid: true}}",
        "head: {hidden_dim: 256, activation: relu}\n" + CE,
        "head: {type: MLPHead, activation: tanh}\n" + CE,
        "num_classes: 3\nlayers: [{units: 64, activation: relu}, {units: 32, activation: relu}]\n" + SPARSE,
        "task: multiclass\nnum_classes: 20\nhead: {out_channels: 21}\n" + CE,
        "num_classes: 1\nnum_outputs: 2\n" + CE,
        "output_activation: tanh\ndiscriminator: {lr: 0.1}\nloss: BCELoss",
        "final_activation: sigmoid\ntrain: {loss: BCELoss}\nmodel: {loss: BCEWithLogitsLoss}",
        "models: {a: {final_activation: softmax}, b: {" + CE + "}}",
        "task: tagging\nfinal_activation: softmax\n" + CCE,
        "task: regression\nloss: mse\nlabels: y.csv",
        "task: regression\nloss: mse\noutput: runs/a",
        "model: resnet\noutput: {units: 1, activation: linear}\nloss: mse",
        "classifier: {activation: relu}\n" + CE,
        "model: {attention: {output_activation: softmax}}\n" + CE,
        "model: {tower: {output_activation: relu}}\n" + CE,
        "num_classes: 10\nprojection_head: {out_features: 128, activation: relu}\n" + CE,
        "a: {final_activation: softmax}\nb: {final_activation: linear}\n" + CE,
        "final_activation: softmax\ndistillation: {" + CE + "}",
        "layers: [{units: 8, activation: sigmoid}, {type: Dropout}]\n" + CCE,
        "num_classes: 10\ndomain: {output_units: 2, " + CE + "}",
        "decode_head: {num_classes: 3, out_channels: 256, activation: relu}\n" + CE,
        "final_activation: softmax\nearly_stopping: {criterion: mse}\ntask: multiclass\nlabel_form: ids",
        "encoder.final_activation: softmax\n" + CE,
        "model: {_target_: net.Net}\noutput_activation: {_target_: torch.softmax, dim: 1}\n" + CE,
        "task: train\noutput: runs/a\nloss: mse",
    ],
)
def test_what_is_not_certain_stays_quiet(config, found):
    assert found(config) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ci.yml", "on: push\njobs: {test: {steps: [{task: regression, output: a}]}}"),
        ("chart.yaml", "{% if a %}\noutput_units: {{ n }}\nloss: mse\n{% endif %}"),
        ("hydra.yaml", "defaults:\n  - loss: CrossEntropyLoss"),
        ("history.json", '{"task": "regression", "loss": [0.3, 0.2]}'),
        ("log.json", '{"task": "binary", "loss": 0.3}\n{"task": "binary", "loss": 0.2}'),
        ("broken.json", '{"name": "app", "loss": '),
        ("model.h5", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"),
        ("config.json", '{"architectures": ["BertForMaskedLM"], "problem_type": null, "note": "classification"}'),
    ],
)
def test_unrelated_files_give_nothing(name, content, read):
    assert read(content, name) == []


def test_a_template_that_parses_has_unknown_values(read):
    [pairing] = read("task: binary\noutput:\n  units: {{ n }}\n  activation: {{ a }}\nloss: bce")
    assert (pairing.output.units, pairing.output.from_layer) == (None, False)


def test_a_broken_hugging_face_config_is_reported(found):
    assert found('{"problem_type": "multi_label_classification", "id2label": {"0": "a",}}', "config.json") == [
        "unreadable-file"
    ]


@pytest.mark.parametrize(
    ("config", "rules"),
    [
        ("defaults: [{model: soft}, {loss: ce}, {optional local: mine}]", ["softmax-twice"]),
        ("defaults: [{model: soft}, {override hydra/launcher: a}]\n" + CE, ["softmax-twice"]),
        ("defaults: [{model: child}, {loss@train.criterion: ce}]", ["softmax-twice"]),
        ("defaults: [{model: sized}, {loss: ce}]\nwidth: 3\ndata: {num_classes: 5}", ["node-count"]),
        ("defaults: [_self_, {model: soft}]\nmodel: {final_activation: linear}\n" + CE, ["softmax-twice"]),
        ("defaults: [{model: soft}]\nmodel: {final_activation: linear}\n" + CE, []),
        ("defaults: [{model: soft}, {loss: ce}, {experiment: raw}]", []),
        ("defaults: [{model: soft}, {loss: ce}, {experiment: other}]", []),
        ("defaults: [{model: soft}, {loss: ce}, {extra: '${model}'}]", []),
        ("defaults: [{model@teacher: soft}, {loss: ce}]", []),
        ("defaults: [config, {model: soft}]", []),
    ],
)
def test_hydra_defaults_are_composed(config, rules, write, found):
    write("conf/model/soft.yaml", "_target_: my.Net\nfinal_activation: softmax")
    write("conf/model/child.yaml", "defaults: [soft]\ndepth: 3")
    write("conf/model/sized.yaml", "output_units: ${width}")
    write("conf/loss/ce.yaml", "_target_: torch.nn.CrossEntropyLoss")
    write("conf/experiment/raw.yaml", "# @package _global_\nmodel: {final_activation: linear}")
    write("conf/experiment/other.yaml", "# @package _global_\ndefaults: [{override /loss: nll}]")
    assert found(config, "conf/config.yaml") == rules


@pytest.mark.parametrize(
    ("entry", "header", "is_main"),
    [
        ("net: soft", "# @package model", True),
        ("net: soft", "\n#@package _global_.model", True),
        ("net: soft", "# @package teacher", False),
        ("net: soft", "# @package teacher._name_", False),
        ("net: soft", "# A comment ends the header.\n# @package teacher", True),
        ("net: [soft]", "", True),
        ("net@teacher: soft", "# @package model", False),
        ("net@teacher: soft", "# @package _global_", False),
        ("net@_global_.teacher: soft", "# @package model", False),
        ("net/soft@teacher", "# @package model", False),
        ("net/soft@model", "# @package teacher", True),
        ("net@_here_: soft", "# @package teacher", True),
        ("net@_global_: soft", "# @package teacher", True),
        ("net@teacher: child", "", False),
    ],
)
def test_hydra_packages(entry, header, is_main, write, run):
    write("net/soft.yaml", f"{header}\nnum_classes: 10\nfinal_activation: softmax".encode())
    write("net/child.yaml", "# @package model\ndefaults: [soft]")
    write("net/plain.yaml", "num_classes: 10\nfinal_activation: linear")
    student = "" if is_main else "- net/plain@model\n"
    write("config.yaml", f"defaults:\n{student}- {entry}\n{CE}")
    report = run("lint", "config.yaml", "--output-format", "json").json
    assert [finding["rule"] for finding in report["findings"]] == ["softmax-twice"] * is_main
    assert [pairing["status"] for pairing in report["pairings"]] == ["checked"]


def test_a_fault_in_a_composed_file_is_reported_once(write, run):
    write("config.yaml", "defaults: [{model: a}]\nloss: BCELoss")
    write("model/a.yaml", "output_units: 1\nfinal_activation: softmax")
    report = run("lint", "--output-format", "json").json
    assert [(finding["rule"], finding["fix"]) for finding in report["findings"]] == [("softmax-one-node", None)]
    assert [pairing["status"] for pairing in report["pairings"]] == ["checked"]


@pytest.mark.parametrize(
    ("problem", "labels", "options", "rules"),
    [
        ("single_label_classification", 1, [], ["categorical-one-node"]),
        ("single_label_classification", 3, [], []),
        ("single_label_classification", 3, ["--task", "multilabel", "--classes", 3], ["softmax-multilabel"]),
        ("multi_label_classification", 3, ["--task", "multilabel", "--classes", 5], ["node-count"]),
        (None, 1, ["--task", "binary"], ["regression-loss-on-classes"]),
        (None, 3, ["--task", "multilabel", "--classes", 3], []),
    ],
)
def test_hugging_face(problem, labels, options, rules, found):
    names = {index: f"LABEL_{index}" for index in range(labels)}
    config = {"architectures": ["BertForSequenceClassification"], "problem_type": problem, "id2label": names}
    assert found(json.dumps(config), "config.json", *options) == rules
