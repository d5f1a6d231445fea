"""The detector in PyTorch, for fitting: low-rank changes (LoRA) to four layers of the encoder, and
a small head.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn
from torch.nn import functional

from tutor.language.proofreading.edits import EDITS
from tutor.language.proofreading.fitting.examples import Example
from tutor.language.proofreading.reading import FACTS, TUNED_LAYERS, Reading
from tutor.language.scorer.convert import HEADS
from tutor.language.scorer.encoder import WIDTH

RANK, LORA_SCALE = 32, 1.5
HIDDEN = 256
FACT_SCALE = 4  # or four inputs would be lost among 1,536
# A batch; sentences are packed into its rows of pieces, since one shape runs fastest.
ROWS, ROW = 5, 128
LEARNING_RATE, WARM_UP = 9e-4, 0.04

PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32

Pretrained = Callable[[str], Tensor]


class Dense(nn.Module):
    def __init__(self, pretrained: Pretrained, name: str) -> None:
        super().__init__()
        self.name = name
        self.weight = pretrained(f"{name}.weight").to(PRECISION)
        self.bias = pretrained(f"{name}.bias").to(PRECISION)
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(RANK, inputs) / (3 * inputs) ** 0.5)
        self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, states: Tensor) -> Tensor:
        states, down, up = states.to(PRECISION), self.down.to(PRECISION), self.up.to(PRECISION)
        return functional.linear(states, self.weight, self.bias).addmm_(
            states @ down.T, up.T, alpha=LORA_SCALE
        )


class Layer(nn.Module):
    def __init__(self, pretrained: Pretrained, name: str) -> None:
        super().__init__()
        self.parts = nn.ModuleList(
            Dense(pretrained, f"{name}.attention.self.{p}") for p in ("query", "key", "value")
        )
        self.attended = Dense(pretrained, f"{name}.attention.output.dense")
        self.inner = Dense(pretrained, f"{name}.intermediate.dense")
        self.outer = Dense(pretrained, f"{name}.output.dense")
        self.norms = [
            (
                pretrained(f"{name}.{part}.LayerNorm.weight"),
                pretrained(f"{name}.{part}.LayerNorm.bias"),
            )
            for part in ("attention.output", "output")
        ]

    def forward(self, states: Tensor, same_sentence: Tensor) -> Tensor:
        parts = [
            part(states).view(-1, ROW, HEADS, WIDTH // HEADS).transpose(1, 2) for part in self.parts
        ]
        attended = (
            functional.scaled_dot_product_attention(*parts, same_sentence)
            .transpose(1, 2)
            .reshape(-1, WIDTH)
        )
        states = functional.layer_norm(states + self.attended(attended), [WIDTH], *self.norms[0])
        return functional.layer_norm(
            states + self.outer(functional.gelu(self.inner(states))), [WIDTH], *self.norms[1]
        )


class Network(nn.Module):
    def __init__(self, safetensors: Path) -> None:
        super().__init__()
        arrays = load_file(safetensors)

        def pretrained(name: str) -> Tensor:
            return torch.from_numpy(arrays[f"roberta.{name}"])

        self.layers = nn.ModuleList(
            Layer(pretrained, f"encoder.layer.{number}") for number in TUNED_LAYERS
        )
        self.word = nn.Linear(2 * WIDTH + FACTS, HIDDEN)
        self.neighbours = nn.Linear(3 * HIDDEN, HIDDEN)
        self.out = nn.Linear(HIDDEN, 1 + len(EDITS))
        self.dropout = nn.Dropout(0.1)

    def forward(self, rows: Sequence[Sequence[Reading]]) -> Tensor:
        """For each word of the sentences: the logit of its being wrong, then those of the edits."""
        readings = [reading for row in rows for reading in row]
        sentence = torch.stack([_sentence_numbers(row) for row in rows])
        filled = sentence.ravel() >= 0
        lower = torch.from_numpy(np.concatenate([each.states for each in readings])).float()
        states = torch.zeros(len(filled), WIDTH).index_put((filled,), lower)
        for layer in self.layers:
            states = layer(states, sentence[:, None, :, None] == sentence[:, None, None, :])
        states = states[filled]
        pooling = torch.block_diag(*(torch.from_numpy(each.pooling()) for each in readings))
        facts = FACT_SCALE * torch.from_numpy(np.concatenate([each.facts for each in readings]))
        words = self.word(
            torch.cat([self.dropout(pooling.to_sparse() @ torch.cat([lower, states], 1)), facts], 1)
        ).relu()
        padded = [
            functional.pad(each, (0, 0, 1, 1))
            for each in words.split([len(each.pieces) for each in readings])
        ]
        triples = torch.cat([torch.cat([each[:-2], each[1:-1], each[2:]], 1) for each in padded])
        return self.out(self.dropout(words + self.neighbours(triples).relu()))

    def arrays(self) -> dict[str, np.ndarray]:
        """As `detector.Detector` reads them."""
        tensors = {
            name: each.detach().clone()
            for name, each in self.named_parameters()
            if "layers" not in name
        }
        tensors["word.weight"][:, -FACTS:] *= FACT_SCALE
        for dense in (module for module in self.modules() if isinstance(module, Dense)):
            tensors |= {
                f"{dense.name}.down": dense.down.detach(),
                f"{dense.name}.up": LORA_SCALE * dense.up.detach(),
            }
        return {name: tensor.numpy().astype(np.float16) for name, tensor in tensors.items()}


def _sentence_numbers(row: Sequence[Reading]) -> Tensor:
    numbers = torch.repeat_interleave(
        torch.tensor([len(each.states) for each in row], dtype=torch.long)
    )
    return functional.pad(numbers, (0, ROW - len(numbers)), value=-1)


def train(
    network: Network, examples: Sequence[Example], read: Callable[[Example], Reading]
) -> Iterator[float]:
    """After each batch, gives the share of the work that is done."""
    optimiser = torch.optim.AdamW(
        network.parameters(), LEARNING_RATE, (0.9, 0.98), weight_decay=0.02, fused=True
    )
    seen = 0
    for rows in _batches(examples, read):
        batch = [example for row in rows for example in row]
        seen += len(batch)
        done = seen / (len(examples) + 1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
            done / WARM_UP, (1 - done) / (1 - WARM_UP)
        )
        loss = _loss(network([[*map(read, row)] for row in rows]), batch)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        yield done


def _batches(
    examples: Sequence[Example], read: Callable[[Example], Reading]
) -> Iterator[list[list[Example]]]:
    rows: list[list[Example]] = [[] for _ in range(ROWS)]
    room = [ROW] * ROWS
    for example in examples:
        if (size := len(read(example).states)) > ROW:
            continue
        if size > max(room):
            yield rows
            rows, room = [[] for _ in range(ROWS)], [ROW] * ROWS
        row = next(row for row in range(ROWS) if size <= room[row])
        rows[row].append(example)
        room[row] -= size
    yield rows


def _loss(logits: Tensor, batch: Sequence[Example]) -> Tensor:
    wrong = torch.tensor([each for example in batch for each in example.wrong], dtype=torch.float)
    weights = torch.tensor(
        [each for example in batch for each in example.weights], dtype=torch.float
    )
    edits = torch.tensor([each for example in batch for each in example.edits])
    finding = functional.binary_cross_entropy_with_logits(
        logits[:, 0], wrong, weights, reduction="sum"
    )
    return (finding + functional.cross_entropy(logits[:, 1:], edits, reduction="sum")) / len(logits)
