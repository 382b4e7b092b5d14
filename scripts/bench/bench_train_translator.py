"""Check `plumb train translator` against transformers, and time it beside PyTorch on one core.

    python scripts/bench/bench_train_translator.py SOURCES TARGETS

The files are aligned text, such as Multi30k's training set (docs/papers.md). plumb trains its
default model on a part of them. transformers then loads that checkpoint, must find the same
validation loss, and trains it further on the same pairs with the same loss and optimizer.

Times are CPU times. plumb's covers the whole command, with learning the vocabulary and saving.
PyTorch's covers only the updates, on batches sorted by length so that little is padding.
The exit status is 1 if the losses differ or plumb is the slower.
"""

import argparse
import gzip
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel

ROOT = Path(__file__).resolve().parents[2]
ALPHA = 0.1
BATCH_TOKENS = 1000
VALIDATION_PAIRS = 200
IGNORED = -100  # the label of padding
LOSS_TOLERANCE = 0.002  # plumb prints three decimals, and saves its weights in float16

Pair = tuple[list[int], list[int]]
Batch = dict[str, torch.Tensor]


def read_lines(path: Path, count: int) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as file:
        return [line.strip() for line in islice(file, count)]


def train_with_plumb(work: Path, texts: list[list[str]], epochs: int) -> tuple[float, float]:
    """Train work/model, and return the CPU seconds and the last validation loss."""
    files = [work / f"text{i}" for i in range(len(texts))]
    for file, lines in zip(files, texts, strict=True):
        file.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    subprocess.run(["go", "build", "-o", work / "plumb", "./cmd/plumb"], cwd=ROOT, check=True)
    flags = [f"-alpha={ALPHA}", f"-batch={BATCH_TOKENS}", f"-epochs={epochs}", f"-out={work / 'model'}"]
    command: list[str | Path] = [work / "plumb", "train", "translator", *flags, *files]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    log = subprocess.run(command, env=os.environ | {"GOMAXPROCS": "1"}, check=True, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, float(re.findall(r"validation ([\d.]+)", log.stderr)[-1])


def padded(rows: list[list[int]], value: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [value] * (width - len(row)) for row in rows])


def batches(pairs: list[Pair], pad: int) -> list[Batch]:
    """Group pairs of like length into batches of about BATCH_TOKENS target tokens."""
    groups: list[list[Pair]] = [[]]
    for pair in sorted(pairs, key=lambda pair: max(map(len, pair))):
        if sum(len(target) for _, target in groups[-1]) >= BATCH_TOKENS:
            groups.append([])
        groups[-1].append(pair)
    return [
        {
            "sources": padded([source for source, _ in group], pad),
            "inputs": padded([[pad, *target[:-1]] for _, target in group], pad),
            "labels": padded([target for _, target in group], IGNORED),
        }
        for group in groups
    ]


def summed_loss(model: PreTrainedModel, batch: Batch) -> torch.Tensor:
    pad = model.config.pad_token_id  # the last token, which is never predicted
    logits = model(
        input_ids=batch["sources"],
        attention_mask=batch["sources"] != pad,
        decoder_input_ids=batch["inputs"],
        use_cache=False,
    ).logits
    return torch.nn.functional.cross_entropy(
        logits.flatten(0, 1)[:, :pad], batch["labels"].flatten(), label_smoothing=ALPHA, reduction="sum"
    )


def train_with_torch(model: PreTrainedModel, data: list[Batch], epochs: int) -> float:
    """Return the CPU seconds of the updates, after one to warm up."""
    model.train()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-4, betas=(0.9, 0.98), fused=True)

    def update(batch: Batch) -> None:
        optimizer.zero_grad()
        torch.autograd.backward(summed_loss(model, batch) / BATCH_TOKENS)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()

    update(data[0])
    start = time.process_time()
    for batch in data * epochs:
        update(batch)
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path)
    parser.add_argument("targets", type=Path)
    parser.add_argument("--pairs", type=int, default=3000)
    parser.add_argument("--epochs", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(1)

    sides = [read_lines(path, args.pairs + VALIDATION_PAIRS) for path in (args.sources, args.targets)]
    texts = [side[VALIDATION_PAIRS:] for side in sides] + [side[:VALIDATION_PAIRS] for side in sides]
    with tempfile.TemporaryDirectory() as folder:
        plumb_seconds, plumb_loss = train_with_plumb(Path(folder), texts, args.epochs)
        tokenizer = AutoTokenizer.from_pretrained(Path(folder, "model"))
        model = AutoModelForSeq2SeqLM.from_pretrained(Path(folder, "model"), dtype=torch.float32)

    def encode(sources: list[str], targets: list[str]) -> list[Pair]:
        encoded = tokenizer(sources, text_target=targets)
        return list(zip(encoded["input_ids"], encoded["labels"], strict=True))

    def tokens(pairs: list[Pair]) -> int:
        return sum(len(target) for _, target in pairs)

    train, valid, pad = encode(*texts[:2]), encode(*texts[2:]), model.config.pad_token_id
    with torch.no_grad():
        torch_loss = sum(summed_loss(model, batch).item() for batch in batches(valid, pad)) / tokens(valid)
    torch_seconds = train_with_torch(model, batches(train, pad), args.epochs)

    trained = args.epochs * tokens(train)
    print(f"validation loss: plumb {plumb_loss:.3f}, transformers {torch_loss:.3f}")
    print(f"target tokens a second: plumb {trained / plumb_seconds:.0f}, PyTorch {trained / torch_seconds:.0f}")
    print(f"plumb is {torch_seconds / plumb_seconds:.2f} times as fast as PyTorch {torch.__version__}")
    return int(abs(plumb_loss - torch_loss) > LOSS_TOLERANCE or plumb_seconds > torch_seconds)


if __name__ == "__main__":
    sys.exit(main())
