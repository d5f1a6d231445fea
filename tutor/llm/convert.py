"""Turn a SmolLM model from safetensors into the GGUF file that llama.cpp reads, with no PyTorch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights come in)
import numpy as np
from safetensors import safe_open
from tqdm import tqdm

from tutor.llm.calls import ModelError

F32 = gguf.GGMLQuantizationType.F32
Q4 = gguf.GGMLQuantizationType.Q4_0
Q8 = gguf.GGMLQuantizationType.Q8_0
# Four bits cost these the most quality for the least speed.
FRAGILE = ("token_embd", "output", "attn_v")
# Below this width a model is quick anyway, and four bits ruin it.
NARROW = 1024
ROWS_AT_ONCE = 4096  # SmolLM3's embeddings would take 1 GB in one piece
# SmolLM3's own template adds today's date and about 50 other tokens to each prompt, and thinks
# unless told not to.
SHORT_TEMPLATE = (
    "{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' }}{% if message.role == "
    "'assistant' %}{{ '<think>\\n\\n</think>\\n' }}{% endif %}{{ message.content + '<|im_end|>\\n' "
    "}}{% endfor %}{% if add_generation_prompt %}{{ "
    "'<|im_start|>assistant\\n<think>\\n\\n</think>\\n' }}{% endif %}"
)


@dataclass(frozen=True)
class Family:
    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    chat_template: str = ""  # empty for the model's own


SMOLLM2 = Family(gguf.MODEL_ARCH.LLAMA, "smollm")
SMOLLM3 = Family(gguf.MODEL_ARCH.SMOLLM3, "llama-bpe", SHORT_TEMPLATE)


@dataclass(frozen=True)
class Tensor:
    file: Path
    key: str  # its name in that file
    name: str  # its name in llama.cpp
    shape: tuple[int, ...]
    kind: gguf.GGMLQuantizationType


def family_of(source: Path) -> Family:
    """Needs only the small files, so a model can be refused before its weights are downloaded."""
    config = _read(source / "config.json")
    if not config.get("rope_scaling"):
        if config.get("model_type") == "smollm3":
            return SMOLLM3
        if config.get("model_type") == "llama" and (source / "merges.txt").exists():
            return SMOLLM2
    raise ModelError(
        "only models built like SmolLM2 or SmolLM3 can be converted from safetensors; choose one "
        "with a GGUF file"
    )


def convert(source: Path, target: Path) -> None:
    """Holds one tensor in memory at a time."""
    config, family = _read(source / "config.json"), family_of(source)
    tensors = _list_tensors(source, config, family)
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    _add_shape(writer, config)
    _add_tokenizer(writer, source, config, family)
    for tensor in tensors:
        size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.kind)))
        writer.add_tensor_info(
            tensor.name, tensor.shape, np.dtype(np.float32), size, raw_dtype=tensor.kind
        )
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in tqdm(tensors, desc="Converting the model", unit="tensor"):
            writer.write_tensor_data(_quantised(tensor, config))
    finally:
        writer.close()


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8"))


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, source: Path, config: dict[str, Any], family: Family
) -> None:
    tokenizer = _read(source / "tokenizer.json")
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([_token_type(added.get(token)) for token in tokens])
    writer.add_add_bos_token(False)
    special = gguf.SpecialVocab(source, load_merges=True, n_vocab=config["vocab_size"])
    special.chat_template = family.chat_template or special.chat_template
    special.add_to_gguf(writer, quiet=True)


def _token_type(added: dict[str, Any] | None) -> gguf.TokenType:
    if added is None:
        return gguf.TokenType.NORMAL
    return gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED


def _list_tensors(source: Path, config: dict[str, Any], family: Family) -> list[Tensor]:
    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    tensors = []
    for path in sorted(source.glob("*.safetensors")):
        with safe_open(path, framework="numpy") as file:
            for key in file.keys():  # noqa: SIM118  (it is no dict)
                name = names.get_name(key, try_suffixes=(".weight",))
                if name is None:
                    raise ModelError(f"the model has a tensor that cannot be converted: {key}")
                shape = tuple(file.get_slice(key).get_shape())
                tensors.append(Tensor(path, key, name, shape, _kind(name, shape, config)))
    return tensors


def _kind(name: str, shape: tuple[int, ...], config: dict[str, Any]) -> gguf.GGMLQuantizationType:
    if len(shape) == 1:
        return F32
    return Q8 if config["hidden_size"] < NARROW or name.split(".")[-2] in FRAGILE else Q4


def _quantised(tensor: Tensor, config: dict[str, Any]) -> np.ndarray:
    # Closing it lets go of the pages that were read.
    with safe_open(tensor.file, framework="numpy") as file:
        weights = _interleave(tensor.name, file.get_tensor(tensor.key), config)
    pieces = (
        weights[start : start + ROWS_AT_ONCE] for start in range(0, len(weights), ROWS_AT_ONCE)
    )
    return np.concatenate(
        [gguf.quantize(piece.astype(np.float32), tensor.kind) for piece in pieces]
    )


def _interleave(name: str, weights: np.ndarray, config: dict[str, Any]) -> np.ndarray:
    """llama.cpp rotates neighbouring pairs of a head's rows, where the original rotates its two
    halves.
    """
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}.get(
        name.split(".")[-2]
    )
    if heads is None:
        return weights
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
