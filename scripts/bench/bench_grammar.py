"""Compares package beam/grammar with llguidance on JSON Schemas, with SmolLM2's vocabulary.

    python scripts/bench/bench_grammar.py --data DIR              # coverage, and the time of a mask
    python scripts/bench/bench_grammar.py --data DIR --decode 6   # the share of a search at width 4

Each round starts both engines cold. An engine compiles each schema once, and follows each instance for
as long as its masks allow. docs/papers.md describes the data.
"""

import argparse
import ctypes
import gzip
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

os.environ["RAYON_NUM_THREADS"] = "1"

from huggingface_hub import hf_hub_download
from llguidance import LLMatcher, LLTokenizer
from tokenizers import Tokenizer

ROOT = Path(__file__).resolve().parents[2]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EOS = 2


@dataclass
class Case:
    name: str
    schema: str
    instances: list[list[int]]
    valid: list[bool]


@dataclass
class Outcome:
    error: str
    compile: float
    accepted: list[bool] = field(default_factory=list)
    masks: list[float] = field(default_factory=list)


def read_cases(path: Path, tokenizer: Tokenizer) -> list[Case]:
    cases = []
    with gzip.open(path) as file:
        for record in map(json.loads, file):
            texts = [json.dumps(value, ensure_ascii=False) for value in record["valid"] + record["invalid"]]
            instances = [[*tokenizer.encode(text, add_special_tokens=False).ids, EOS] for text in texts]
            valid = [i < len(record["valid"]) for i in range(len(texts))]
            cases.append(Case(record["id"], json.dumps(record["schema"]), instances, valid))
    return cases


def run_peer(tokenizer_file: str, cases: list[Case]) -> list[Outcome]:
    tokenizer = LLTokenizer(tokenizer_file, eos_token=EOS)
    mask = (ctypes.c_uint32 * ((tokenizer.vocab_size + 31) // 32))()
    address, size = ctypes.addressof(mask), ctypes.sizeof(mask)
    outcomes = []
    for case in cases:
        began = time.perf_counter()
        matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_json_schema(case.schema), log_level=0)
        outcome = Outcome(matcher.get_error(), time.perf_counter() - began)
        for tokens in [] if outcome.error else case.instances:
            matcher.reset()
            for token in tokens:
                began = time.perf_counter()
                matcher.unsafe_compute_mask_ptr(address, size)
                allowed = bool(mask[token >> 5] >> (token & 31) & 1)
                if allowed and token != EOS:
                    matcher.consume_token(token)
                outcome.masks.append(time.perf_counter() - began)
                if not allowed:
                    break
            outcome.accepted.append(allowed)
        outcomes.append(outcome)
    return outcomes


def run_plumb(program: str, cases: list[Case], *args: str) -> str:
    request = json.dumps([{"schema": case.schema, "instances": case.instances} for case in cases])
    return subprocess.run([program, *args], input=request, stdout=subprocess.PIPE, text=True, check=True).stdout


def report(name: str, cases: list[Case], rounds: list[list[Outcome]], common: list[int]) -> None:
    """Prints a row. Times are over the schemas that both engines compile, and are medians of the rounds."""
    compiled = [(case, o) for case, o in zip(cases, rounds[0], strict=True) if not o.error]
    verdicts = [pair for case, o in compiled for pair in zip(case.valid, o.accepted, strict=True)]
    valid, invalid = ([accepted for label, accepted in verdicts if label == want] for want in (True, False))
    masks = [sorted(t for i in common for t in outcomes[i].masks) for outcomes in rounds]
    mean = statistics.median(map(statistics.fmean, masks))
    p99 = statistics.median(times[len(times) * 99 // 100] for times in masks)
    compiling = statistics.median(statistics.median(outcomes[i].compile for i in common) for outcomes in rounds)
    print(
        f"| {name} | {len(compiled)} of {len(cases)} | {sum(valid)} of {len(valid)} | {sum(invalid)} of {len(invalid)} "
        f"| {compiling * 1e3:.2f} | {mean * 1e6:.1f} | {p99 * 1e6:.0f} |"
    )


def explain(cases: list[Case], outcomes: list[Outcome], tokenizer: Tokenizer) -> None:
    for case, outcome in zip(cases, outcomes, strict=True):
        if outcome.error:
            print(f"{case.name}: {outcome.error}")
        for tokens, valid, accepted in zip(case.instances, case.valid, outcome.accepted, strict=False):
            if valid != accepted:
                print(f"{case.name}: {'accepted' if accepted else 'refused'} {tokenizer.decode(tokens)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", choices=["even", "odd"], help="use every other schema, counting from 0")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--decode", type=int, metavar="N", help="search under the first N of every 50th schema")
    parser.add_argument("--explain", action="store_true", help="list plumb's refusals and wrong verdicts")
    args = parser.parse_args()

    tokenizer_file = hf_hub_download(MODEL, "tokenizer.json")
    tokenizer = Tokenizer.from_file(tokenizer_file)
    cases = read_cases(args.data / "schemas/schemas.jsonl.gz", tokenizer)
    if args.half:
        cases = cases[args.half == "odd" :: 2]
    with tempfile.TemporaryDirectory() as work:
        program = f"{work}/benchgrammar"
        subprocess.run(["go", "build", "-o", program, "./scripts/bench/benchgrammar"], cwd=ROOT, check=True)
        if args.decode:
            print(run_plumb(program, cases[::50][: args.decode], "decode"), end="")
            return
        os.environ["GOMAXPROCS"] = "1"
        results: dict[str, list[list[Outcome]]] = {"plumb": [], "llguidance": [], "plumb, no token to spare": []}
        for _ in range(args.rounds):
            results["plumb"].append([Outcome(**o) for o in json.loads(run_plumb(program, cases, "masks"))])
            results["llguidance"].append(run_peer(tokenizer_file, cases))
        results["plumb, no token to spare"].append(
            [Outcome(**o) for o in json.loads(run_plumb(program, cases, "tight"))]
        )

    common = [i for i in range(len(cases)) if not any(rounds[0][i].error for rounds in results.values())]
    print("| engine | compiled | valid accepted | invalid accepted | median compile, ms | mean mask, µs | p99, µs |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, rounds in results.items():
        report(name, cases, rounds, common)
    if args.explain:
        explain(cases, results["plumb"][0], tokenizer)


if __name__ == "__main__":
    main()
