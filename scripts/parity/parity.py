"""Compare plumb with transformers, token for token.

    python scripts/parity/parity.py --data DATA --work WORK [--inputs N] [CASE...]

DATA holds wmt/, multi30k/ and cnndm/, as internal/testkit/doc.go describes. What transformers generates
is kept in WORK, so a second run costs only plumb's share. The exit status is 1 if a case
falls short of its bar.
"""

import argparse
import gzip
import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from plumb_search import search
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

sys.path.append(str(Path(__file__).resolve().parent.parent / "fixtures"))
from make_fixtures import save_opus_shape

ROOT = Path(__file__).resolve().parents[2]
SOURCES = "wmt/newstest2019.en-de.src.en"
CAPTIONS = "multi30k/test_2016_flickr.en"
SCORE_TOLERANCE = 1e-3
MARIAN = "marian"  # not a hub name: a random model that transformers saves into WORK


@dataclass(frozen=True)
class Case:
    """One comparison of generated tokens."""

    model: str
    inputs: int
    at_least: int  # how many outputs must be equal
    prefix: str = ""
    articles: bool = False  # news articles under the checkpoint's own settings
    max_len: int = 200
    rectified: bool = False  # with delta = 1/V
    no_repeat: int = 0  # left to itself, a random model writes one token over and over
    bare: bool = False  # Multi30k captions through beam.Search, with only EOS and LengthPenalty set


T5 = Case("google-t5/t5-small", 200, 198, "translate English to German: ")
BART = Case("facebook/bart-large-cnn", 10, 10, articles=True)
CASES = {
    "t5-small": T5,
    "t5-small-rectified": replace(T5, rectified=True),
    "t5-small-bare": replace(T5, at_least=200, max_len=256, bare=True),
    "flan-t5-small": replace(T5, model="google/flan-t5-small", inputs=50, at_least=49),
    "bart-large-cnn": BART,
    "bart-large-cnn-rectified": replace(BART, inputs=3, at_least=3, rectified=True),
    "marian": Case(MARIAN, 20, 19, max_len=24, no_repeat=1),
}


def read_lines(path: Path) -> list[str]:
    """Split on line feeds alone: splitlines would also split on U+2028 and its like."""
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def inputs_of(case: Case, data: Path) -> list[str]:
    if not case.articles:
        return read_lines(data / (CAPTIONS if case.bare else SOURCES))[: case.inputs]
    with gzip.open(data / "cnndm/raw-test-sample.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [" ".join(json.loads(x)["article"].split()) for x in islice(lines, case.inputs)]


def folder_of(model: str, work: Path) -> Path:
    if model != MARIAN:
        wanted = ["model.safetensors", "*config.json", "special_tokens_map.json"]
        wanted += ["tokenizer.json", "spiece.model", "vocab.json", "merges.txt"]
        return Path(snapshot_download(model, allow_patterns=wanted, ignore_patterns="*/*"))
    folder = work / "opus-shape"
    if not folder.exists():
        save_opus_shape(folder)
    return folder


def rectify(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
    """Equation 4 with delta = 1/V, as a logits processor."""
    kept = (scores.softmax(-1) - 1 / scores.shape[-1]).clamp(min=0)
    return (kept / kept.sum(-1, keepdim=True)).log()


def rectify_before_bans(model: Any) -> None:
    """Put the rectifier first: generate(logits_processor=...) would run it after the bans."""
    built_in = model._get_logits_processor

    def processors(*args: Any, **kwargs: Any) -> Any:
        return transformers.LogitsProcessorList([rectify, *built_in(*args, **kwargs)])

    model._get_logits_processor = processors


def generate(case: Case, folder: Path, texts: list[str]) -> list[dict[str, Any]]:
    """Return transformers' tokens, text and score for each input."""
    tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    model: Any = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    if case.rectified:
        rectify_before_bans(model)
    settings = {"num_beams": 4, "max_new_tokens": case.max_len, "no_repeat_ngram_size": case.no_repeat}
    if case.articles:
        settings = {}
    limit = getattr(model.config, "max_position_embeddings", 512)
    order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
    size = 1 if case.articles else 10
    results: dict[int, dict[str, Any]] = {}
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        sources = [case.prefix + texts[i] for i in batch]
        encoded = tokenizer(sources, padding=True, truncation=True, max_length=limit, return_tensors="pt")
        out = model.generate(**encoded, **settings, return_dict_in_generate=True, output_scores=True)
        for row, i in enumerate(batch):
            length = int((out.beam_indices[row] >= 0).sum())
            tokens = out.sequences[row, 1 : 1 + length].tolist()
            text = tokenizer.decode(tokens, skip_special_tokens=True)
            results[i] = {"tokens": tokens, "text": text, "score": float(out.sequences_scores[row])}
    return [results[i] for i in range(len(texts))]


def reference(name: str, case: Case, folder: Path, texts: list[str], work: Path) -> list[dict[str, Any]]:
    """Return generate's result, from the work folder if nothing it depends on has changed."""
    key = json.dumps([repr(replace(case, at_least=0)), texts, transformers.__version__])
    path = work / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.json"
    if not path.exists():
        path.write_text(json.dumps(generate(case, folder, texts)))
    results: list[dict[str, Any]] = json.loads(path.read_text())
    return results


def run_json(command: list[str | Path], lines: list[str]) -> list[dict[str, Any]]:
    """Feed lines to a program that answers each with a line of JSON."""
    stdin = "".join(line + "\n" for line in lines).encode()
    stdout = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in stdout.splitlines()]


def run_plumb(case: Case, folder: Path, texts: list[str], work: Path) -> list[dict[str, Any]]:
    """Return plumb's tokens, text and score for each input."""
    if case.bare:
        job = {"model": str(folder), "bare": True, "inputs": [{"text": case.prefix + text} for text in texts]}
        reply = search([job], work)[0]
        if reply["error"]:
            raise RuntimeError(reply["error"])
        return list(reply["outputs"])
    flags = ["-width", "4", "-max-len", str(case.max_len), "-no-repeat", str(case.no_repeat)]
    if case.articles:
        flags = ["-truncate"]
    flags += ["-prefix", case.prefix, "-delta", "1/V" if case.rectified else "0"]
    return run_json([work / "plumb", "generate", "-json", "-model", folder, *flags], texts)


def compare_generation(name: str, data: Path, work: Path, inputs: int | None) -> bool:
    case = CASES[name]
    if inputs is not None and inputs < case.inputs:
        case = replace(case, inputs=inputs, at_least=inputs)
    folder, texts = folder_of(case.model, work), inputs_of(case, data)
    wanted = reference(name, case, folder, texts, work)
    found = run_plumb(case, folder, texts, work)
    gaps = []
    for line, (want, got) in enumerate(zip(wanted, found, strict=True), start=1):
        if (got["tokens"], got["text"]) == (want["tokens"], want["text"]):
            gaps.append(abs(got["score"] - want["score"]))
        else:
            print(f"  input {line}: transformers {want['score']:.6f} {want['text']!r}")
            print(f"  input {line}: plumb        {got['score']:.6f} {got['text']!r}")
    print(
        f"{name}: {len(gaps)} of {len(texts)} equal (the bar is {case.at_least});",
        f"their scores differ by at most {max(gaps, default=0):.1e}",
    )
    return len(gaps) >= case.at_least and max(gaps) < SCORE_TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare plumb with transformers.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of wmt/, multi30k/ and cnndm/")
    parser.add_argument("--work", type=Path, default=ROOT / ".cache/parity")
    parser.add_argument("--inputs", type=int, help="compare only the first so many of each case")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"unknown case {min(unknown)}: want one of {', '.join(CASES)}")
    if not (args.data / SOURCES).exists():
        parser.error(f"{args.data} has no {SOURCES}: docs/papers.md says where to get it")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    subprocess.run(["go", "build", "-o", work, "./cmd/plumb"], cwd=ROOT, check=True)

    results = [compare_generation(name, args.data, work, args.inputs) for name in args.cases or CASES]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
