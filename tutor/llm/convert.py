"""Turn a Llama-family model from safetensors into the GGUF file that llama.cpp reads, with no PyTorch."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights come in)
import numpy as np
from safetensors import safe_open
from tqdm import tqdm

from tutor.llm.calls import ModelError

Q4, Q8 = gguf.GGMLQuantizationType.Q4_0, gguf.GGMLQuantizationType.Q8_0
# Four bits cost these the most quality for the least speed.
FRAGILE = ("token_embd", "output", "attn_v")
# Below this width a model is quick anyway, and four bits ruin it.
NARROW = 1024


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") != "llama" or config.get("rope_scaling") or not (source / "merges.txt").exists():
        raise ModelError(
            "only models built like SmolLM2 can be converted from safetensors; choose one with a GGUF file"
        )
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, source, config)
    _add_weights(writer, source, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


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


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True, n_vocab=config["vocab_size"]).add_to_gguf(writer, quiet=True)


def _add_weights(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(source / "model.safetensors", framework="numpy") as file:
        for key in tqdm(file.keys(), desc="Converting the model", unit="tensor"):
            name = names.get_name(key, try_suffixes=(".weight",))
            if name is None:
                raise ModelError(f"the model has a tensor that cannot be converted: {key}")
            weights = _interleave(name, file.get_tensor(key).astype(np.float32), config)
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            elif config["hidden_size"] < NARROW or name.split(".")[-2] in FRAGILE:
                writer.add_tensor(name, gguf.quantize(weights, Q8), raw_dtype=Q8)
            else:
                writer.add_tensor(name, gguf.quantize(weights, Q4), raw_dtype=Q4)


def _interleave(name: str, weights: np.ndarray, config: dict[str, Any]) -> np.ndarray:
    """llama.cpp rotates neighbouring pairs of a head's rows, where the original rotates its two halves."""
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}.get(name.split(".")[-2])
    if heads is None:
        return weights
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
