"""Compares package extractive/embed with sentence-transformers' vectors, and with ONNX Runtime's speed.

    python scripts/bench/bench_embed.py --data DIR

Both go from the text of news sentences to pooled vectors in float32, on one core. ONNX Runtime is tried at
several batch sizes, with the sentences sorted by length so that little is padding. The two take turns, and
each keeps its best round. It needs Linux. docs/papers.md describes the data.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["TOKENIZERS_PARALLELISM"] = "false"

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

ROOT = Path(__file__).resolve().parents[2]
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCHES = (4, 16, 32)


def sentences(data: Path, name: str, count: int) -> list[str]:
    return (data / "wmt" / f"newstest2019.{name}").read_text(encoding="utf-8").split("\n")[:count]


def plumb_peer(scratch: Path, model: str, texts: list[str]) -> Callable[[], tuple[float, float]]:
    """Returns a function that gives plumb's texts a second, and its largest difference from the reference."""
    vectors = SentenceTransformer(model).encode(texts).tolist()
    path = scratch / f"{Path(model).name}.json"
    path.write_text(json.dumps([{"text": t, "vector": v} for t, v in zip(texts, vectors, strict=True)]))
    folder = Path(hf_hub_download(model, "config.json")).parent
    environment = {"PLUMB_ENCODER": str(folder), "PLUMB_VECTORS": str(path), "GOMAXPROCS": "1"}
    command = [str(scratch / "embed.test"), "-test.run=^$", "-test.bench=Embed", "-test.benchtime=1x"]

    def run() -> tuple[float, float]:
        output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
        metrics = {unit: float(value) for value, unit in re.findall(r"([\d.]+) (texts/s|millionths)", output)}
        return metrics["texts/s"], metrics["millionths"] / 1e6

    return run


def onnx_peer(texts: list[str]) -> Callable[[int], float]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(ENGLISH, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)

    def run(batch: int) -> float:
        start = time.perf_counter()
        encoded = sorted((e.ids for e in tokenizer.encode_batch(texts)), key=len)
        for first in range(0, len(encoded), batch):
            rows = encoded[first : first + batch]
            ids = np.array([row + [0] * (len(rows[-1]) - len(row)) for row in rows])
            mask = (ids != 0).astype(np.int64)
            (states,) = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})
            sums = np.einsum("btw,bt->bw", states, mask.astype(np.float32))
            sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return len(texts) / (time.perf_counter() - start)

    return run


def report(scratch: Path, data: Path, rounds: int) -> None:
    subprocess.run(["go", "test", "-c", "-o", scratch, "./extractive/embed"], cwd=ROOT, check=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    texts = sentences(data, "en-de.src.en", 256)
    mixed = [s for language in ("de", "cs", "zh") for s in sentences(data, f"en-{language}.ref.{language}", 16)]
    plumb, onnx = plumb_peer(scratch, ENGLISH, texts), onnx_peer(texts)
    differences = {MULTILINGUAL: plumb_peer(scratch, MULTILINGUAL, [*mixed, " ".join(mixed)])()[1]}
    ours, theirs = 0.0, dict.fromkeys(BATCHES, 0.0)
    for _ in range(rounds):
        speed, differences[ENGLISH] = plumb()
        ours, theirs = max(ours, speed), {batch: max(best, onnx(batch)) for batch, best in theirs.items()}
    for model, difference in differences.items():
        print(f"{model}: the largest difference is {difference:.1e}")
    for batch, speed in theirs.items():
        print(
            f"sentences a second: plumb {ours:.0f}, ONNX Runtime in batches of {batch} {speed:.0f}: {ours / speed:.2f}"
        )
    if max(differences.values()) > 1e-4:
        raise SystemExit("a difference is above 1e-4")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds wmt")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(Path(scratch), args.data.resolve(), args.rounds)


if __name__ == "__main__":
    main()
