"""Time Optimum's generate on the searches of BenchmarkBeam.

python bench_optimum.py EXPORTS THREADS
"""

import sys
import time
from pathlib import Path

import onnxruntime
import torch
from optimum.onnxruntime import ORTModelForCausalLM, ORTModelForSeq2SeqLM
from transformers import AutoTokenizer

TEXT = "The harbour reopened on Monday after a week of storms, and the first boats to leave were"
RUNS = 10


def main() -> None:
    exports, threads = Path(sys.argv[1]), int(sys.argv[2])
    torch.set_num_threads(threads)
    for name, kind, prefix in [
        ("t5-small", ORTModelForSeq2SeqLM, "translate English to German: "),
        ("distilgpt2", ORTModelForCausalLM, ""),
    ]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        model = kind.from_pretrained(exports / name, session_options=options)
        inputs = AutoTokenizer.from_pretrained(exports / name)(prefix + TEXT, return_tensors="pt")
        times = []
        for _ in range(1 + RUNS):
            start = time.perf_counter()
            model.generate(**inputs, num_beams=4, min_new_tokens=31, max_new_tokens=32, pad_token_id=0)
            times.append(time.perf_counter() - start)
        print(f"{name}: {1000 * sum(times[1:]) / RUNS:.0f} ms a search")


if __name__ == "__main__":
    main()
