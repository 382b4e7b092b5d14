"""Write SmolLM2 as a float32 GGUF file for llama.cpp, and print the checkpoint's folder.

python scripts/parity/write_gguf.py OUT.gguf
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    described = json.loads((folder / "tokenizer.json").read_bytes())
    vocab = described["model"]["vocab"]
    special = {token["id"] for token in described["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocab, key=vocab.get))
    writer.add_token_types(
        [gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(vocab))]
    )
    writer.add_token_merges(described["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in sorted(deserialize((folder / "model.safetensors").read_bytes())):
        if tensor["dtype"] == "BF16":
            values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        else:
            assert tensor["dtype"] == "F32"
            values = np.frombuffer(tensor["data"], np.float32)
        shape = tensor["shape"]
        if heads := rotated.get(name.split(".")[-2]):
            # transformers rotates a head's two halves against each other, and llama.cpp its neighbouring rows.
            values = values.reshape(heads, 2, -1, shape[1]).swapaxes(1, 2)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), values.reshape(shape))


def write(folder: Path, out: Path, add_vocabulary: Callable[[gguf.GGUFWriter, Path, dict[str, Any]], None]) -> None:
    """Write the Llama checkpoint in folder."""
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(out, "llama")
    add_shape(writer, config)
    add_vocabulary(writer, folder, config)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    folder = Path(snapshot_download(MODEL, allow_patterns=["*config.json", "token*", "model.safetensors"]))
    write(folder, Path(sys.argv[1]), add_tokenizer)
    print(folder)


if __name__ == "__main__":
    main()
