"""Write llama.gguf and mamba.gguf, tiny and random, with the SentencePiece vocabulary of lm/testdata/llama-2.

It needs gguf, sentencepiece and protobuf.
"""

from pathlib import Path
from typing import Any

import gguf
import numpy as np
from sentencepiece import sentencepiece_model_pb2

HERE = Path(__file__).parent
WIDTH = 16
ADDED = {"<|turn|>": gguf.TokenType.CONTROL, "<think>": gguf.TokenType.USER_DEFINED}
TEMPLATE = "{% for m in messages %}<|turn|>{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}<|turn|><think>"
Shapes = dict[str, tuple[int, ...]]


def add_vocabulary(writer: Any) -> int:
    model = sentencepiece_model_pb2.ModelProto()
    model.ParseFromString((HERE / "../../../lm/testdata/llama-2/tokenizer.model").read_bytes())
    writer.add_tokenizer_model("llama")
    writer.add_token_list([p.piece for p in model.pieces] + list(ADDED))
    writer.add_token_scores([p.score for p in model.pieces] + [0.0] * len(ADDED))
    writer.add_token_types([p.type for p in model.pieces] + list(ADDED.values()))
    writer.add_chat_template(TEMPLATE)
    return len(model.pieces) + len(ADDED)


def layers(shapes: Shapes) -> Shapes:
    blocks = {f"blk.{i}.{name}": shape for i in range(2) for name, shape in shapes.items()}
    return {"output_norm.weight": (WIDTH,)} | blocks


def llama(writer: Any) -> Shapes:
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(2)
    matrices = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    shapes: Shapes = {f"{name}.weight": (WIDTH, WIDTH) for name in matrices}
    return layers(shapes | {"attn_norm.weight": (WIDTH,), "ffn_norm.weight": (WIDTH,)})


def mamba(writer: Any) -> Shapes:
    inner, state, kernel, rank = 2 * WIDTH, 16, 4, 4
    writer.add_feed_forward_length(0)
    writer.add_head_count(0)
    writer.add_ssm_conv_kernel(kernel)
    writer.add_ssm_inner_size(inner)
    writer.add_ssm_state_size(state)
    writer.add_ssm_time_step_rank(rank)
    shapes: Shapes = {
        "attn_norm.weight": (WIDTH,),
        "ssm_in.weight": (2 * inner, WIDTH),
        "ssm_conv1d.weight": (inner, kernel),
        "ssm_conv1d.bias": (inner,),
        "ssm_x.weight": (rank + 2 * state, inner),
        "ssm_dt.weight": (inner, rank),
        "ssm_dt.bias": (inner,),
        "ssm_a": (inner, state),
        "ssm_d": (inner,),
        "ssm_out.weight": (WIDTH, inner),
    }
    return layers(shapes)


def main() -> None:
    rng = np.random.default_rng(1)
    for family in (llama, mamba):
        writer = gguf.GGUFWriter(HERE / f"{family.__name__}.gguf", family.__name__)
        writer.add_context_length(4096)
        writer.add_embedding_length(WIDTH)
        writer.add_block_count(2)
        writer.add_layer_norm_rms_eps(1e-5)
        shapes: Shapes = {"token_embd.weight": (add_vocabulary(writer), WIDTH)}
        shapes |= family(writer)
        for name, shape in shapes.items():
            values = rng.normal(1 if "norm" in name else 0, 0.4, shape).astype(np.float32)
            writer.add_tensor(name, -np.abs(values) if name.endswith("ssm_a") else values)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


if __name__ == "__main__":
    main()
