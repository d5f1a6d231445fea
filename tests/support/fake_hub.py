"""A model hub on loopback, and a model for it that is small enough to convert and load
in a moment.
"""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ml_dtypes
import numpy as np
from gguf.vocab import bytes_to_unicode
from safetensors.numpy import save

WIDTH, LAYERS = 64, 4
ADDED = {"<|im_start|>": True, "<|im_end|>": True, "<think>": False, "</think>": False}


def tiny_smollm3():
    """Its files by name. The weights are random."""
    vocabulary = {
        token: number for number, token in enumerate([*bytes_to_unicode().values(), "th"])
    }
    added = [
        {"id": len(vocabulary) + number, "content": text, "special": special}
        for number, (text, special) in enumerate(ADDED.items())
    ]
    size = len(vocabulary) + len(added)
    shapes = {"model.embed_tokens.weight": (size, WIDTH), "model.norm.weight": (WIDTH,)}
    for layer in range(LAYERS):
        for part in ("input_layernorm", "post_attention_layernorm"):
            shapes[f"model.layers.{layer}.{part}.weight"] = (WIDTH,)
        for part in (
            "mlp.gate",
            "mlp.up",
            "mlp.down",
            *(f"self_attn.{letter}" for letter in "qkvo"),
        ):
            shapes[f"model.layers.{layer}.{part}_proj.weight"] = (WIDTH, WIDTH)
    random = np.random.default_rng(0)
    weights = {
        key: random.normal(0, 0.1, shape).astype(ml_dtypes.bfloat16)
        for key, shape in shapes.items()
    }
    shard_of = {
        key: f"model-0000{1 + number % 2}-of-00002.safetensors"
        for number, key in enumerate(weights)
    }
    texts = {
        "config.json": {
            "model_type": "smollm3", "num_hidden_layers": LAYERS, "max_position_embeddings": 8192,
            "hidden_size": WIDTH, "intermediate_size": WIDTH, "num_attention_heads": 2,
            "num_key_value_heads": 2, "rms_norm_eps": 1e-6, "rope_theta": 5e6, "vocab_size": size,
        },
        "tokenizer.json": {
            "model": {"vocab": vocabulary, "merges": [["t", "h"]]}, "added_tokens": added,
        },
        "tokenizer_config.json": {"eos_token": "<|im_end|>"},
        "model.safetensors.index.json": {"weight_map": shard_of},
    }  # fmt: skip
    shards = {
        name: save({key: weights[key] for key in weights if shard_of[key] == name})
        for name in shard_of.values()
    }
    return {name: json.dumps(content).encode() for name, content in texts.items()} | shards


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {}  # name: its files
        self.lists = True  # a mirror may not
        self.refused = set()  # files whose download fails
        self.sent = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        status, body = self._answer()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return body

    def _answer(self):
        hub = self.server
        if self.path.startswith("/api/"):
            files = hub.models.get(self.path.removeprefix("/api/models/").partition("/tree/")[0])
            if not (files and hub.lists):
                return 403, b""
            return (
                200,
                json.dumps(
                    [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]
                ).encode(),
            )
        model, _, file = self.path[1:].partition("/resolve/main/")
        if file not in hub.models.get(model, {}):
            return 404, b""
        if self.command == "GET":
            if file in hub.refused:
                return 403, b""
            hub.sent.append(file)
        return 200, hub.models[model][file]

    def log_message(self, *args):
        pass
