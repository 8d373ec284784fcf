"""Hugging Face: the loss that a model picks, its outputs, and `Trainer`."""

from analyser.programs import TORCH, table

PRELUDE = (
    TORCH
    + """
import transformers
from transformers import AutoConfig, AutoModelForSequenceClassification as Classifier, Trainer
from transformers.modeling_outputs import SequenceClassifierOutput
from sklearn.datasets import load_iris, make_multilabel_classification

SINGLE, MULTI = "single_label_classification", "multi_label_classification"
_, three_classes = load_iris(return_X_y=True)
_, tags = make_multilabel_classification(n_classes=5)
"""
)

test_own_loss = table(
    PRELUDE,
    """
=== ids pick cross-entropy
Classifier.from_pretrained("b", num_labels=3)(x, labels=three_classes).loss.backward()
=== too few labels
model = Classifier.from_pretrained("b", num_labels=2)
model(x, labels=three_classes).loss.backward()  # expect: error node-count
=== the count comes from a config
config = AutoConfig.from_pretrained("b")
config.num_labels = 2  # expect: error node-count
Classifier.from_pretrained("b", config=config)(x, labels=three_classes)[0].backward()
=== or from the names
model = Classifier.from_pretrained("b", id2label={0: "no", 1: "yes"})  # expect: error node-count
loss, logits = model(x, labels=three_classes, return_dict=False)
loss.backward()
=== a keyword overrules the config
config = transformers.BertConfig(num_labels=2)
Classifier.from_pretrained("b", config=config, num_labels=3)(x, labels=three_classes)["loss"].backward()
=== rows pick binary cross-entropy
Classifier.from_pretrained("b", num_labels=5)(x, labels=tags).loss.backward()
=== a problem type that does not suit the labels
model = Classifier.from_pretrained("b", num_labels=5)
model.config.problem_type = SINGLE  # expect: error softmax-multilabel
model(x, labels=tags).loss.backward()
=== one label is a regression
model = Classifier.from_pretrained("b", num_labels=1)  # expect: warning regression-loss-on-classes
model(x, labels=three_classes).loss.backward()
=== whose labels are squeezed
model = Classifier.from_pretrained("b", num_labels=1)
model(x, labels=torch.rand(8)).loss.backward()
=== a replaced head
model = Classifier.from_pretrained("b", num_labels=3)
model.classifier = nn.Sequential(nn.Linear(8, 3), nn.Softmax(-1))  # expect: error softmax-twice
model(**batch).loss.backward()
=== which may suit a regression
model = Classifier.from_pretrained("b", num_labels=count)
model.classifier = nn.Sequential(nn.Linear(8, count), nn.Sigmoid())
model(**batch).loss.backward()  # expect: unresolved: which loss the model picks
=== a loss that is never read does not count
model = Classifier.from_pretrained("b", num_labels=3)
model.classifier = nn.Sequential(nn.Linear(8, 3), nn.LogSoftmax(-1), nn.Identity())
F.nll_loss(model(x, labels=tags).logits, y).backward()
=== tokens
model = transformers.AutoModelForTokenClassification.from_pretrained("b", num_labels=9, problem_type=MULTI)
model(x, labels=torch.randint(0, 9, (4, 16))).loss.backward()
=== tokens with too high an id
model = transformers.BertForTokenClassification.from_pretrained("b", num_labels=9)
model(x, labels=torch.randint(0, 12, (4, 16))).loss.backward()  # expect: error node-count
=== answers
outputs = transformers.AutoModelForQuestionAnswering.from_pretrained("b")(x, start_positions=a, end_positions=b)
outputs.loss.backward()
F.nll_loss(outputs[2], b)  # expect: error missing-activation
=== masks
model = transformers.SegformerForSemanticSegmentation.from_pretrained("b", num_labels=4)
F.nll_loss(model(x).logits.log_softmax(1), y) + model(x, labels=y).loss
""",
)

test_outputs = table(
    PRELUDE
    + """
class Own(transformers.BertPreTrainedModel):
    def __init__(self, config):
        super().__init__(config)
        self.head = nn.Linear(8, self.config.num_labels)
    def forward(self, input_ids, labels=None, return_dict=True):
        logits = self.head(self.bert(input_ids)[1])
        loss = None if labels is None else F.cross_entropy(logits, labels)
        return SequenceClassifierOutput(logits=logits, loss=loss) if return_dict else (loss, logits)
own = Own.from_pretrained("b", config=AutoConfig.from_pretrained("b", num_labels=2))
""",
    """
=== the config reaches a subclass
F.cross_entropy(own(x).logits, three_classes)  # expect: error node-count
=== a branch for each problem type
class Branching(Own):
    def forward(self, x, labels):
        output = nn.Linear(8, 3)(x).softmax(-1)  # expect: warning softmax-twice
        if self.config.problem_type == "regression":
            return F.mse_loss(output, labels)
        elif self.config.problem_type == SINGLE:
            return F.cross_entropy(output, labels)
own(x, labels=y)
=== with no loss, the logits come first
F.nll_loss(own(x)[0], y)  # expect: error missing-activation
=== and otherwise second
F.nll_loss(own(x, torch.zeros(4))[1], y)  # expect: error missing-activation
=== a slice
loss, logits = Classifier.from_pretrained("b")(x, labels=y)[:2]
F.nll_loss(logits, y)  # expect: error missing-activation
=== labels may be among the keywords
F.nll_loss(Classifier.from_pretrained("b")(**batch)[0], y)  # expect: unresolved: cannot be traced
=== a project's own class
from dataclasses import dataclass
from transformers.utils import ModelOutput
@dataclass
class Scores(ModelOutput):
    loss: float = None
    scores: float = None
F.cross_entropy(Scores(scores=Probs()(x))[0], y)  # expect: error softmax-twice
=== adapters and an accelerator
import accelerate, peft
accelerator = accelerate.Accelerator()
model = peft.PeftModel.from_pretrained(Classifier.from_pretrained("b"), "adapter").merge_and_unload()
model, loader = accelerator.prepare(model, loader)
accelerator.backward(F.nll_loss(accelerator.gather(model(x).logits), y))  # expect: error missing-activation
=== a head that is replaced through an adapter
import peft
model = peft.get_peft_model(Classifier.from_pretrained("b"), settings)
model.base_model.model.classifier = nn.Sequential(nn.Linear(8, 3), nn.LogSoftmax(-1))
F.nll_loss(model(x).logits, y)  # expect: unresolved: cannot be traced
""",
)

test_trainer = table(
    PRELUDE,
    """
=== the model's own loss
Trainer(Classifier.from_pretrained("b", num_labels=3), args, train_dataset=data).train()
=== an unknown model
Trainer(load(), args).train()  # expect: unresolved: is not defined
=== model_init
def make():
    return Classifier.from_pretrained("b", num_labels=1, problem_type=SINGLE)  # expect: error categorical-one-node
Trainer(model_init=make).train()
=== a trainer that is only returned
def get_trainer():
    model = Classifier.from_pretrained("b", num_labels=1, problem_type=SINGLE)  # expect: error categorical-one-node
    return Trainer(model)
=== compute_loss_func
def loss(outputs, labels, num_items_in_batch=None):
    return F.nll_loss(outputs["logits"], labels)  # expect: error missing-activation
Trainer(Classifier.from_pretrained("b"), compute_loss_func=loss).train()
=== a subclass that adds to the model's loss
class Mine(Trainer):
    def __init__(self, *args, weight=1, **kwargs):
        super().__init__(*args, **kwargs)
    def compute_loss(self, model, inputs, return_outputs=False, **kwargs):
        loss, outputs = super().compute_loss(model, inputs, return_outputs=True)
        return loss + F.kl_div(outputs.logits, teacher)  # expect: error missing-activation
Mine(model=Classifier.from_pretrained("b"), weight=2).train()
=== a plain module that returns a dict
class Net(Probs):
    def forward(self, x, labels=None):
        return {"loss": F.cross_entropy(super().forward(x), labels)}  # expect: error softmax-twice
Trainer(Net()).train()
=== labels from a dataset
class Texts(torch.utils.data.Dataset):
    def __getitem__(self, index):
        return {"input_ids": ids[index], "labels": F.one_hot(kinds[index], 5)}
model = Classifier.from_pretrained("b", num_labels=5, problem_type=SINGLE)  # expect: error label-encoding
Trainer(model, train_dataset=Texts(), data_collator=transformers.DataCollatorWithPadding(tokenizer)).train()
other = Classifier.from_pretrained("b", num_labels=5, problem_type=SINGLE)
Trainer(other, train_dataset=Texts(), data_collator=own_collator).train()
=== rows that a mapped table fills in
import datasets
tokenizer = transformers.AutoTokenizer.from_pretrained("b")
def prepare(examples):
    encoded, rows = tokenizer(examples["text"]), np.zeros((len(examples["text"]), len(names)))
    for at, name in enumerate(names):
        rows[:, at] = examples[name]
    encoded["labels"] = rows.tolist()
    return encoded
data = datasets.load_dataset("texts").map(prepare, batched=True)["train"]
model = Classifier.from_pretrained("b", problem_type=SINGLE)  # expect: error label-encoding
Trainer(model, train_dataset=data).train()
Trainer(Classifier.from_pretrained("b", problem_type=MULTI), train_dataset=data).train()
Trainer(Classifier.from_pretrained("b", num_labels=5), train_dataset=data).train()
=== the metrics get the logits
def metrics(prediction):
    logits, labels = prediction
    return F.nll_loss(torch.tensor(logits), labels)  # expect: error missing-activation
Trainer(Classifier.from_pretrained("b"), compute_metrics=metrics).train()
=== unless they are prepared
def metrics(prediction):
    return F.nll_loss(prediction.predictions, prediction.label_ids)
def prepare(logits, labels):
    return logits.log_softmax(-1)
Trainer(Classifier.from_pretrained("b"), compute_metrics=metrics, preprocess_logits_for_metrics=prepare).evaluate()
=== predict
found = Trainer(Classifier.from_pretrained("b")).predict(data)
F.nll_loss(found.predictions, found.label_ids)  # expect: error missing-activation
=== a multi-label model with a loss for one label
class Mine(Trainer):
    def compute_loss(self, model, inputs, **kwargs):
        return F.cross_entropy(model(**inputs).logits, inputs["labels"])  # expect: warning softmax-multilabel
Mine(Classifier.from_pretrained("b", num_labels=5, problem_type=MULTI)).train()
""",
)

test_shifts = table(
    PRELUDE
    + """
lm = transformers.AutoModelForCausalLM.from_pretrained("gpt2")
ids = next_batch()["input_ids"].to(device)
def cross_entropy(logits, labels):
    return F.cross_entropy(logits.reshape(-1, logits.size(-1)), labels.reshape(-1))
cross_entropy(Logits()(x), y)
""",
    """
=== the model shifts
labels = ids.clone()
labels[padding] = -100
lm(ids, labels=labels).loss.backward()
=== and so did the code
inputs, labels = ids[:, :-1], ids[:, 1:].contiguous()
lm(input_ids=inputs, labels=labels).loss.backward()  # expect: warning label-shift
=== a decoder that does not
decoder = transformers.BartForCausalLM.from_pretrained("b")
decoder(ids[:, :-1], labels=ids[:, 1:]).loss.backward()
=== the code shifts the logits
cross_entropy(lm(ids).logits[..., :-1, :].contiguous(), ids[..., 1:])
=== or the input, and ignores the model's loss
cross_entropy(lm(ids[:, :-1], labels=ids[:, 1:]).logits, ids[:, 1:])
=== or both
logits, labels = lm(ids[:, :-1]).logits, ids[:, 1:]
F.cross_entropy(logits[:, :-1].transpose(1, 2), labels[:, 1:])  # expect: warning label-shift
=== or neither
targets = ids.clone()
targets[padding] = -100
F.cross_entropy(lm(ids).logits.float().view(-1, size), targets.view(-1))  # expect: warning label-shift
=== rolled labels
cross_entropy(lm(ids).logits, ids.roll(-1, 1))
cross_entropy(lm(ids).logits, torch.roll(ids, -1, 1))
cross_entropy(lm(ids).logits.roll(1, 1), ids)
cross_entropy(torch.roll(lm(ids).logits, 1, 1), ids)
=== labels that are moved in place
labels = ids.clone()
labels[:, :-1] = ids[:, 1:]
cross_entropy(lm(ids).logits, labels)
=== a shift that depends on an option
cross_entropy(lm(ids).logits, ids if is_shifted else ids[:, 1:])
=== a masked model
cross_entropy(transformers.AutoModelForMaskedLM.from_pretrained("b")(ids).logits, ids)
=== windows of a dataset
class Windows(torch.utils.data.Dataset):
    def __getitem__(self, at):
        return {"input_ids": text[at : at + 64], "labels": text[at + 1 : at + 65]}
Trainer(lm, train_dataset=Windows()).train()  # expect: warning label-shift
=== a mapped table
import datasets
tokenizer = transformers.AutoTokenizer.from_pretrained("gpt2")
def prepare(example):
    encoded = tokenizer(example["text"])
    encoded["labels"] = encoded["input_ids"]
    return encoded
class Mine(Trainer):
    def compute_loss(self, model, inputs, **kwargs):
        logits, labels = model(**inputs).logits, inputs["labels"]
        return F.cross_entropy(logits.flatten(0, 1), labels.flatten())  # expect: warning label-shift
Mine(lm, train_dataset=datasets.load_dataset("texts").map(prepare)["train"]).train()
=== a collator that copies the tokens
def loss(outputs, labels, **kwargs):
    return F.cross_entropy(outputs.logits.view(-1, size), labels.view(-1))  # expect: warning label-shift
collator = transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)
Trainer(lm, data_collator=collator, compute_loss_func=loss).train()
""",
)
