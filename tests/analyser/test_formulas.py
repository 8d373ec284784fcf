"""Losses that are written as arithmetic, and what arithmetic does to an output."""

from analyser.programs import KERAS, TORCH, table

test_cross_entropies = table(
    TORCH,
    """
=== label smoothing on logits
logp = F.log_softmax(Logits()(x), dim=1)
(-(0.9 * one_hot + 0.01) * logp).sum(dim=1).mean().backward()
=== label smoothing on probabilities
logp = F.log_softmax(Probs()(x), dim=1)
(-(smooth * logp).sum(dim=1).mean()).backward()  # expect: error softmax-twice
=== a gathered term beside a mean term
logp = Probs()(x).log_softmax(-1)
picked = -logp.gather(dim=-1, index=y.unsqueeze(1)).squeeze(1)
(0.9 * picked + 0.1 * -logp.mean(dim=-1)).mean().backward()  # expect: error softmax-twice
=== the logarithm of probabilities
(-(y * torch.log(Probs()(x) + 1e-8)).sum(1).mean()).backward()
=== with an epsilon that is not known
(-(y * torch.log(Probs()(x) + settings.eps)).sum(1).mean()).backward()
=== the logarithm of logits
(-(y * torch.log(Logits()(x))).sum(1).mean()).backward()  # expect: error log-of-logits
=== the logarithm of a product of positive features
affinity = torch.einsum("ed,ed->e", 0.5 * Logits()(x).exp(), 0.5 * Logits()(z).exp())
(F.cross_entropy(Logits()(x), y) - (affinity / total).log().mean()).backward()
=== one-hot rows times probabilities
(-(F.one_hot(y, 10) * Probs()(x)).sum()).backward()  # expect: warning missing-log
=== the logarithm of clipped logits
p = Logits(1)(x).clamp(1e-7, 1 - 1e-7)
(-(y * p.log() + (1 - y) * (1 - p).log()).mean()).backward()  # expect: warning log-of-logits
=== a logarithm twice
(-(y * Logits()(x).log_softmax(1).log()).sum(1).mean()).backward()  # expect: error log-of-logits
=== the logarithm of a positive scale
sigma = F.softplus(Logits(1)(x))
(torch.log(sigma) + (y - Logits(1)(x)) ** 2 / sigma).mean().backward()
=== a squared logarithmic error
((torch.log(Logits(1)(x) + 1) - torch.log(y + 1)) ** 2).mean().backward()
=== an asymmetric loss
def asymmetric(out, y):
    positive = torch.sigmoid(out)
    negative = (1 - positive + 0.05).clamp(max=1)
    loss = y * torch.log(positive.clamp(min=1e-8)) + (1 - y) * torch.log(negative.clamp(min=1e-8))
    loss *= torch.pow(1 - positive * y, 4)
    return -loss.sum()
asymmetric(Logits()(x), y).backward()
asymmetric(Logits()(x).sigmoid(), y).backward()  # expect: error sigmoid-twice
=== a focal loss
logp = F.log_softmax(Logits()(x), dim=1).gather(1, y)
(-((1 - logp.exp()) ** 2) * logp).mean().backward()
=== logsumexp less the labelled logit
out = Probs()(x)
(torch.logsumexp(out, dim=1) - out.gather(1, y)).mean().backward()  # expect: error softmax-twice
=== a non-saturating GAN loss
F.softplus(-Logits(1)(x)).mean().backward()
F.softplus(-Logits(1)(x).sigmoid()).mean().backward()  # expect: error sigmoid-twice
=== a ranking loss
(-F.logsigmoid(Logits(1)(x) - Logits(1)(z)).mean()).backward()
=== no logarithm at all
(-(y * Logits()(x)).sum(dim=1).mean()).backward()  # expect: warning missing-activation
=== a saliency map is no loss
(y * Logits()(x)).sum().backward()  # expect: unresolved: custom
=== a policy gradient
moves = torch.distributions.Categorical(logits=Logits()(x))
(-moves.log_prob(moves.sample()) * reward).mean().backward()
=== a policy gradient on probabilities
moves = torch.distributions.Categorical(logits=Probs()(x))
(-moves.log_prob(moves.sample()) * reward).mean().backward()  # expect: error softmax-twice
=== beside a standard loss
out = Logits()(x)
entropy = -(out.softmax(1) * Probs()(x).log_softmax(1)).sum(1)
(F.cross_entropy(out, y) + 0.1 * entropy).backward()  # expect: error softmax-twice
""",
)

DICE = """
def dice(p, y):
    overlap = (p * y).sum(dim=(1, 2))
    return 1 - ((2 * overlap + 1) / (p.sum(dim=(1, 2)) + y.sum(dim=(1, 2)) + 1)).mean()
def tversky(p, y):
    hits, extra, missed = (p * y).sum(), (p * (1 - y)).sum(), ((1 - p) * y).sum()
    return 1 - (hits + 1) / (hits + 0.3 * extra + 0.7 * missed + 1)
def jaccard(p, y):
    return 1 - torch.sum(p * y) / torch.sum(p + y - p * y)
maps = nn.Conv2d(3, 1, 1)(x)
"""

test_overlaps = table(
    TORCH + DICE,
    """
=== on probabilities
(dice(maps.sigmoid(), y) + tversky(maps.sigmoid(), y) + jaccard(maps.sigmoid(), y)).backward()
=== Dice on logits
dice(maps, y).backward()  # expect: error missing-activation
=== Tversky on logits
tversky(maps, y).backward()  # expect: error missing-activation
=== Jaccard on logits
jaccard(maps, y).backward()  # expect: error missing-activation
=== masked, and through a logarithm
dice(F.logsigmoid(maps).exp() * mask, (y > 0.5).float() * mask).backward()
=== masked logits
dice(maps * mask, (y > 0.5).float() * mask).backward()  # expect: error missing-activation
=== two sigmoids
dice(maps.sigmoid().sigmoid(), y).backward()  # expect: error sigmoid-twice
=== a cosine is no overlap
(1 - (maps * y).sum() / ((maps**2).sum().sqrt() * y.norm())).backward()  # expect: unresolved: custom
=== nor is a weighted mean
(1 - (maps * y).sum() / (maps.sum() + 1e-6)).backward()  # expect: unresolved: custom
""",
)

test_distances = table(
    TORCH,
    """
=== a squared error
((Logits(1)(x) - y) ** 2).mean().backward()
=== a column against a vector
error = Logits(1)(torch.randn(8, 64)) - torch.randn(8)
error.abs().mean().backward()  # expect: warning label-shape
=== the same in a standard loss
F.mse_loss(Logits(1)(torch.randn(8, 64)), torch.randn(8))  # expect: warning label-shape
=== squeezed first
F.mse_loss(Logits(1)(torch.randn(8, 64)).squeeze(1), torch.randn(8))
=== squeezed against a column
F.mse_loss(Logits(1)(torch.randn(8, 64)).squeeze(1), torch.randn(8, 1))  # expect: warning label-shape
=== a hinge
F.relu(1 - y * Logits(1)(x)).mean().backward()
=== a range that the head cannot reach
((Logits(1)(x).sigmoid() - torch.rand(8, 1) * 50) ** 2).mean().backward()  # expect: error unreachable-targets
""",
)

test_kinds = table(
    TORCH,
    """
=== a temperature
F.cross_entropy(Logits()(x) / settings.temperature, y)
F.nll_loss(Logits()(x) / settings.temperature, y)  # expect: warning missing-activation
=== a mask
F.cross_entropy(Logits()(x).masked_fill(mask, -1e9), y)
=== a mix of two models
mix = share * Probs()(x) + (1 - share) * Probs()(z)
F.nll_loss(mix.log(), y)
F.nll_loss(mix, y)  # expect: warning missing-log
=== an average
F.cross_entropy((Probs()(x) + Probs()(z)) / 2, y)  # expect: warning softmax-twice
=== a scaled sigmoid may be meant as logits
F.cross_entropy(Logits()(x).sigmoid() * 30, y)  # expect: unresolved: arithmetic
=== a gate over experts
gate, experts = Probs(4)(x), nn.Linear(8, 4)(x)
F.binary_cross_entropy((gate * experts.sigmoid()).mean(1), y)
F.binary_cross_entropy((gate * experts).mean(1), y)  # expect: warning missing-activation
=== a cosine head with a margin
cosine = F.normalize(x) @ F.normalize(nn.Parameter(w)).T
logits = 30 * torch.where(is_label, cosine - 0.35, cosine)
F.cross_entropy(logits, y)
F.nll_loss(logits, y)  # expect: warning missing-activation
=== the teacher's logits as targets
F.kl_div(Logits()(x).log_softmax(1), Logits()(z))  # expect: error output-as-target
=== its log-probabilities, as told
F.kl_div(Logits()(x).log_softmax(1), Logits()(z).log_softmax(1), log_target=True)
=== its probabilities, or its labels
F.cross_entropy(Logits()(x), Probs()(z)) + F.cross_entropy(Logits()(x), Logits()(z).argmax(1))
=== logits matched to logits
F.mse_loss(Logits()(x), Logits()(z))
=== a softmax over the pixels
F.nll_loss(nn.Conv2d(3, 4, 1)(x).log_softmax(-1), y)  # expect: warning softmax-wrong-axis
=== but not once the classes are there
F.nll_loss(nn.Conv2d(3, 4, 1)(x).permute(0, 2, 3, 1).log_softmax(-1).reshape(-1, 4), y)
=== classes last
tags = nn.Linear(8, 9)(nn.LSTM(8, 8)(x)[0])
F.cross_entropy(tags.transpose(1, 2), y)
F.cross_entropy(tags, y)  # expect: warning label-shape
""",
)

test_keras = table(
    KERAS
    + """
from keras import backend as K
def dice(y, p):
    y, p = K.flatten(y), layers.Flatten()(p)
    return 1.0 - (2.0 * K.sum(y * p) + 1) / (K.sum(y) + K.sum(p) + 1)
def focal(y, p):
    p = K.clip(p, K.epsilon(), 1 - K.epsilon())
    return -K.sum(y * K.pow(1 - p, 2) * K.log(p), axis=-1)
""",
    """
=== right
net(1, "sigmoid").compile(loss=dice)
net(5, "softmax").compile(loss=focal)
=== Dice on logits
net(1).compile(loss=dice)  # expect: error missing-activation
=== focal on logits
net(5).compile(loss=focal)  # expect: warning log-of-logits
""",
)
