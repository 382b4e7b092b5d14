"""Write the tiny random Llama of internal/backend/backendtest, as a checkpoint and as a GGUF file.

python scripts/parity/write_tiny_model.py
"""

import json
import shutil
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from safetensors.numpy import save_file
from sentencepiece import sentencepiece_model_pb2
from write_gguf import write

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "internal/backend/backendtest/testdata"
VOCAB, WIDTH = 420, 16
TEMPLATE = "{{ bos_token }}{% for m in messages %}{{ m.role }}:\n{{ m.content }}\n{% endfor %}assistant:"
CONFIG = {
    "model_type": "llama",
    "vocab_size": VOCAB,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "max_position_embeddings": 256,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000.0,
    "tie_word_embeddings": False,
    "bos_token_id": 1,
    "eos_token_id": 2,
}


def add_pieces(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    model = sentencepiece_model_pb2.ModelProto()
    model.ParseFromString((folder / "tokenizer.model").read_bytes())
    writer.add_tokenizer_model("llama")
    writer.add_token_list([p.piece for p in model.pieces])
    writer.add_token_scores([p.score for p in model.pieces])
    writer.add_token_types([p.type for p in model.pieces])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(TEMPLATE)


def weights() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(1)
    shapes: dict[str, tuple[int, ...]] = {"model.norm": (WIDTH,)}
    shapes |= dict.fromkeys(("model.embed_tokens", "lm_head"), (VOCAB, WIDTH))
    shapes |= {f"model.layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
    shapes |= {f"model.layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    shapes |= {f"model.layers.0.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
    return {
        f"{name}.weight": rng.normal(1 if "norm" in name else 0, 0.4, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    shutil.copy(ROOT / "lm/testdata/llama-2/tokenizer.model", FOLDER)
    tokenizer = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True, "legacy": True, "chat_template": TEMPLATE}
    for name, settings in {"config.json": CONFIG, "tokenizer_config.json": tokenizer}.items():
        (FOLDER / name).write_text(json.dumps(settings, indent=1) + "\n")
    save_file(weights(), FOLDER / "model.safetensors")
    write(FOLDER, FOLDER / "model.gguf", add_pieces)


if __name__ == "__main__":
    main()
