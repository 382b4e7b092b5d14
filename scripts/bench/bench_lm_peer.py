"""The peers' side of bench_lm.py: one job on standard input, its reply on standard output.

With two GGUF files as arguments, it converts the first to the format that ends the second's name.
"""

import ctypes
import json
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# The peers import these if they are there. They must not count as their memory.
sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub"]))  # type: ignore[arg-type]

# Continues a prompt by so many tokens, and returns them with the seconds that reading it took.
Continue = Callable[[list[int], int], tuple[list[int], float]]


def ctranslate2_generator(job: dict[str, Any]) -> Continue:
    import ctranslate2

    vocabulary: list[str] = json.loads((Path(job["converted"]) / "vocabulary.json").read_text(encoding="utf-8"))
    precision = "int8" if job["int8"] else "float32"
    generator = ctranslate2.Generator(job["converted"], compute_type=precision, intra_threads=job["threads"])

    def run(prompt: list[int], length: int) -> tuple[list[int], float]:
        results = generator.generate_batch(
            [[vocabulary[token] for token in prompt]],
            beam_size=job["width"],
            min_length=length,
            max_length=length,
            include_prompt_in_result=False,  # which has it read the prompt in one pass
        )
        return results[0].sequences_ids[0], 0

    return run


def llama_cpp_sequences(job: dict[str, Any]) -> Continue:
    """Greedy sequences that share a prompt. They start on its likeliest next tokens, one each."""
    import llama_cpp as llama
    import numpy as np

    logging.getLogger("llama-cpp-python").setLevel(logging.ERROR)
    model = llama.llama_model_load_from_file(job["converted"].encode(), llama.llama_model_default_params())
    vocabulary = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))
    settings = llama.llama_context_default_params()
    settings.n_threads = settings.n_threads_batch = job["threads"]
    longest = max(map(len, job["sources"]))
    settings.n_ctx = longest + job["width"] * job["max_len"]
    settings.n_seq_max, settings.kv_unified = job["width"], True
    context, batch = llama.llama_init_from_model(model, settings), llama.llama_batch_init(longest, 0, 1)
    memory = llama.llama_get_memory(context)

    def decode(tokens: list[tuple[int, int, int]], wanted: int) -> Any:
        """Takes each token with its position and sequence, and returns the logits of the last ones."""
        batch.n_tokens = len(tokens)
        for i, token in enumerate(tokens):
            batch.token[i], batch.pos[i], batch.seq_id[i][0] = token
            batch.n_seq_id[i], batch.logits[i] = 1, i >= len(tokens) - wanted
        if llama.llama_decode(context, batch):
            sys.exit("llama_decode failed")
        return np.ctypeslib.as_array(llama.llama_get_logits(context), (wanted, vocabulary))

    def run(prompt: list[int], length: int) -> tuple[list[int], float]:
        llama.llama_memory_clear(memory, False)
        start = time.perf_counter()
        logits = decode([(token, i, 0) for i, token in enumerate(prompt)], 1)[0]
        last = np.argpartition(-logits, range(job["width"]))[: job["width"]].tolist()
        for sequence in range(1, job["width"]):
            llama.llama_memory_seq_cp(memory, 0, sequence, -1, -1)
        read, output = time.perf_counter() - start, last[:1]
        for position in range(len(prompt), len(prompt) + length - 1):
            last = decode([(token, position, i) for i, token in enumerate(last)], len(last)).argmax(1).tolist()
            output.append(last[0])
        return output, read

    return run


def convert(source: str, target: str) -> None:
    import llama_cpp as llama

    settings = llama.llama_model_quantize_default_params()
    settings.ftype = llama.LLAMA_FTYPE_MOSTLY_Q8_0 if target.endswith("q8_0.gguf") else llama.LLAMA_FTYPE_MOSTLY_F16
    sys.exit(llama.llama_model_quantize(source.encode(), target.encode(), ctypes.byref(settings)))


def main() -> None:
    job = json.load(sys.stdin)
    start = time.perf_counter()
    run = {"CTranslate2": ctranslate2_generator, "llama.cpp": llama_cpp_sequences}[job["peer"]](job)
    reply: dict[str, Any] = {"load_seconds": time.perf_counter() - start}
    reply |= {"seconds": [], "prompt_seconds": [], "outputs": []}
    run(job["sources"][0][-4:], min(3, job["max_len"]))
    for prompt, length in zip(job["sources"], job["lengths"], strict=True):
        start = time.perf_counter()
        output, read = run(prompt, length)
        reply["seconds"].append(time.perf_counter() - start)
        reply["prompt_seconds"].append(read)
        reply["outputs"].append(output)
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        convert(*sys.argv[1:])
    main()
