"""Write a T5 checkpoint as a float32 GGUF file, laid out as llama.cpp's converter does.

python write_t5.py CHECKPOINT OUT.gguf [TOKENIZER.json]

t5.gguf and flan-t5.gguf are the folders of those names in seq2seq/testdata, both with the
second's tokenizer.json. It needs gguf and safetensors.
"""

import base64
import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from safetensors import deserialize


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config.get("n_positions", 512))
    writer.add_embedding_length(config["d_model"])
    writer.add_feed_forward_length(config["d_ff"])
    writer.add_block_count(config["num_layers"])
    writer.add_decoder_block_count(config.get("num_decoder_layers", config["num_layers"]))
    writer.add_head_count(config["num_heads"])
    writer.add_key_length(config["d_kv"])
    writer.add_value_length(config["d_kv"])
    writer.add_layer_norm_rms_eps(config["layer_norm_epsilon"])
    writer.add_relative_attn_buckets_count(config["relative_attention_num_buckets"])
    writer.add_decoder_start_token_id(config["decoder_start_token_id"])


def add_tokenizer(writer: gguf.GGUFWriter, path: Path, config: dict[str, Any]) -> None:
    described = json.loads(path.read_bytes())
    pieces, scores = (list(column) for column in zip(*described["model"]["vocab"], strict=True))
    types = [gguf.TokenType.NORMAL] * len(pieces)
    for token in described["added_tokens"]:
        types[token["id"]] = gguf.TokenType.CONTROL
    types[described["model"]["unk_id"]] = gguf.TokenType.UNKNOWN
    unused = range(len(pieces), config["vocab_size"])
    writer.add_tokenizer_model("t5")
    writer.add_token_list(pieces + [f"[PAD{i}]" for i in unused])
    writer.add_token_scores(scores + [-10000.0] * len(unused))
    writer.add_token_types(types + [gguf.TokenType.UNUSED] * len(unused))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    normalizer = described["normalizer"] or {}
    for stage in normalizer.get("normalizers", [normalizer]):
        if stage.get("precompiled_charsmap"):
            writer.add_precompiled_charsmap(base64.b64decode(stage["precompiled_charsmap"]))
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.T5, config["num_layers"])
    for file in sorted(folder.glob("*.safetensors")):
        for name, tensor in sorted(deserialize(file.read_bytes())):
            if tensor["dtype"] == "BF16":
                values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
            else:
                assert tensor["dtype"] == "F32"
                values = np.frombuffer(tensor["data"], np.float32)
            if not name.endswith("embed_tokens.weight"):  # a copy of shared.weight
                writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), values.reshape(tensor["shape"]))


def main() -> None:
    folder = Path(sys.argv[1])
    tokenizer = Path(sys.argv[3]) if len(sys.argv) > 3 else folder / "tokenizer.json"
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(sys.argv[2], "t5")
    add_shape(writer, config)
    add_tokenizer(writer, tokenizer, config)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
