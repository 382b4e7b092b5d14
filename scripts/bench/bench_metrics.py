"""Times rouge and bleu beside rouge-score-rs and bleuscore, on one core, and measures their memory.

    python scripts/bench/bench_metrics.py --data DIR            # speed
    python scripts/bench/bench_metrics.py --data DIR --memory   # peak memory of the command

plumb and its peer take turns, and the medians are compared. Every round starts plumb in a new process
with a new Scorer, and scores each text once. It needs Linux. docs/papers.md describes the data.
"""

import argparse
import gzip
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

os.environ["RAYON_NUM_THREADS"] = "1"

import bleuscore
from rouge_score_rs import RougeScorer

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Contest:
    work: str
    package: str
    benchmark: str  # of that package; it reports ns/pair or ns/triple
    peer: str
    peer_seconds: Callable[[], float]  # for one item


def read_records(path: Path, limit: int | None = None) -> list[dict[str, str]]:
    with gzip.open(path) as file:
        return [json.loads(line) for line in itertools.islice(file, limit)]


def rouge_peer(candidates: list[str], references: list[str]) -> Callable[[], float]:
    def run() -> float:
        scorer = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
        start = time.perf_counter()
        scorer.score_batch(references, candidates)  # its fastest way: one call from Python
        return (time.perf_counter() - start) / len(candidates)

    return run


def bleu_peer(data: Path) -> Callable[[], float]:
    candidates, references = (
        (data / f"wmt22/generaltest2022.en-de.{kind}.de").read_text(encoding="utf-8").removesuffix("\n").split("\n")
        for kind in ("hyp.Online-B", "ref.A")
    )
    lists = [[reference] for reference in references]

    def run() -> float:
        start = time.perf_counter()
        bleuscore.compute(lists, candidates, ref_len_method="sacrebleu")
        return (time.perf_counter() - start) / len(candidates)

    return run


def contests(data: Path) -> list[Contest]:
    pairs = read_records(data / "rouge/pointer-gen-cov.jsonl.gz")
    on_pairs = rouge_peer([p["candidate"] for p in pairs], [p["reference"] for p in pairs])

    # plumb scores every triple of these articles; the peer gets a uniform sample of them.
    triples = [
        (triple, record["highlights"])
        for record in read_records(data / "cnndm/val.jsonl.gz", 20)
        for triple in itertools.combinations(record["article"].split("\n"), 3)
    ]
    sample = random.Random(1).sample(triples, 3000)
    on_triples = rouge_peer(["\n".join(triple) for triple, _ in sample], [reference for _, reference in sample])

    return [
        Contest("ROUGE, Google profile", "rouge", "Corpus/google", "rouge-score-rs", on_pairs),
        Contest("ROUGE, Unicode profile", "rouge", "Corpus/unicode", "rouge-score-rs", on_pairs),
        Contest("ROUGE, Perl profile", "rouge", "Corpus/perl", "rouge-score-rs", on_pairs),
        Contest("ROUGE of a triple", "rouge", "Triples", "rouge-score-rs", on_triples),
        Contest("BLEU", "bleu", "Corpus/bleu", "bleuscore", bleu_peer(data)),
    ]


def plumb_seconds(contest: Contest, scratch: Path, data: Path) -> float:
    command = [str(scratch / contest.package), "-test.run=^$", f"-test.bench={contest.benchmark}", "-test.benchtime=1x"]
    environment = {"PLUMB_DATA": str(data), "GOMAXPROCS": "1"}
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    (nanoseconds,) = re.findall(r"([\d.]+) ns/(?:pair|triple)", output)
    return float(nanoseconds) / 1e9


def report_speed(scratch: Path, data: Path, rounds: int) -> None:
    for package in ("rouge", "bleu"):
        subprocess.run(["go", "test", "-c", "-o", scratch / package, f"./{package}"], cwd=ROOT, check=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    every = contests(data)
    # Each round runs every contest, so that a slow spell of the machine does not fall on one alone.
    times = [[(plumb_seconds(c, scratch, data), c.peer_seconds()) for c in every] for _ in range(rounds)]
    print("| work | plumb, µs | peer | peer, µs | ratio | ratio by round |\n|---|--:|---|--:|--:|--:|")
    for contest, pairs in zip(every, zip(*times, strict=True), strict=True):
        ours, theirs = (1e6 * statistics.median(column) for column in zip(*pairs, strict=True))
        ratios = [peer / plumb for plumb, peer in pairs]
        figures = f"{ours:.2f} | {contest.peer} | {theirs:.1f} | {theirs / ours:.1f}"
        print(f"| {contest.work} | {figures} | {min(ratios):.1f} to {max(ratios):.1f} |")


def report_memory(scratch: Path, data: Path) -> None:
    subprocess.run(["go", "build", "-o", scratch / "plumb", "./cmd/plumb"], cwd=ROOT, check=True)

    def measure(work: str, arguments: str, pairs: bytes) -> None:
        # Linux counts this process's peak toward that of a child it forks, so GNU time stands between.
        command = ["time", "-f", "%M %U %S", str(scratch / "plumb"), *arguments.split()]
        report = subprocess.run(command, input=pairs, check=True, capture_output=True).stderr.splitlines()[-1]
        kibibytes, user, system = map(float, report.split())
        print(f"| {work} | `{arguments}` | {kibibytes * 1024 / 1e6:.0f} | {user + system:.1f} |", flush=True)

    print("| input | command | peak MB | CPU seconds |\n|---|---|--:|--:|")
    text = "\n".join(record["article"] for record in read_records(data / "cnndm/val.jsonl.gz", 300))
    words = re.findall(r"\w+\W*", text)
    long = json.dumps({"candidate": "".join(words[:50_000]), "reference": "".join(words[50_000:100_000])}).encode()
    every = "rouge -stem -metrics rouge1,rouge2,rougeL,rougeLsum,rougeW,rougeS4,rougeSU4"
    for arguments in ("rouge -stem", every, "bleu"):
        measure("two texts of 50,000 words", arguments, long)
    measure("the same, each on one line", "rouge -stem", long.replace(b"\\n", b" "))

    records = read_records(data / "rouge/pointer-gen-cov.jsonl.gz")
    corpus = "".join(json.dumps({k: r[k] for k in ("candidate", "reference")}) + "\n" for r in records).encode()
    for copies, arguments in itertools.product((1, 10), ("rouge -stem", "bleu")):
        measure(f"{copies * len(records):,} pairs", arguments, copies * corpus)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds rouge, wmt22 and cnndm")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--memory", action="store_true", help="measure memory instead; needs GNU time")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.memory:
            report_memory(Path(scratch), args.data.resolve())
        else:
            report_speed(Path(scratch), args.data.resolve(), args.rounds)


if __name__ == "__main__":
    main()
