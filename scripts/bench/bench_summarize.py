"""Times the summarizers beside sumy's TextRank, and the oracle beside rouge-score-rs, on one core.

    python scripts/bench/bench_summarize.py --data DIR

The summarizers go from the raw text of 300 articles to three sentences of each. plumb and its peer take
turns, and each keeps its best round. It needs Linux. docs/papers.md describes the data.
"""

import argparse
import itertools
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from bench_metrics import ROOT, read_records, rouge_peer
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from sumy.nlp.stemmers import Stemmer
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words


class OfflineTokenizer(Tokenizer):
    """sumy's English tokenizer with an untrained Punkt, which needs no download and does no more work."""

    def _get_sentence_tokenizer(self, language: str) -> object:
        return PunktSentenceTokenizer()

    def _get_word_tokenizer(self, language: str) -> object:
        return NLTKWordTokenizer()


def sumy_peer(data: Path) -> Callable[[], float]:
    """Sets sumy up as its README does, with a stemmer and stop words."""
    articles = [record["article"] for record in read_records(data / "cnndm/raw-train.jsonl.gz", 300)]
    tokenizer, summarizer = OfflineTokenizer("english"), TextRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")

    def run() -> float:
        start = time.perf_counter()
        for article in articles:
            summarizer(PlaintextParser.from_string(article, tokenizer).document, 3)
        return (time.perf_counter() - start) / len(articles)

    return run


def triple_peer(data: Path) -> Callable[[], float]:
    """Scores a uniform sample of the triples that plumb covers in full."""
    triples = [
        (triple, record["highlights"])
        for record in read_records(data / "cnndm/val.jsonl.gz", 200)
        for triple in itertools.combinations(record["article"].split("\n")[:100], 3)
    ]
    sample = random.Random(1).sample(triples, 3000)
    return rouge_peer(["\n".join(triple) for triple, _ in sample], [reference for _, reference in sample])


def plumb_seconds(tests: Path, benchmark: str, data: Path) -> float:
    command = [str(tests), "-test.run=^$", f"-test.bench={benchmark}", "-test.benchtime=1x"]
    environment = {"PLUMB_DATA": str(data), "GOMAXPROCS": "1"}
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    (nanoseconds,) = re.findall(r"([\d.]+) ns/(?:article|triple)", output)
    return float(nanoseconds) / 1e9


def report(scratch: Path, data: Path, rounds: int) -> None:
    subprocess.run(["go", "test", "-c", "-o", scratch, "./extractive", "./extractive/news"], cwd=ROOT, check=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    contests = [
        ("sumy's TextRank", sumy_peer(data), "news.test", ["Articles/news", "Articles/textrank", "Articles/lexrank"]),
        ("rouge-score-rs", triple_peer(data), "extractive.test", ["Triples/table", "Triples/oracle"]),
    ]
    print("| benchmark | plumb, µs | peer | peer, µs | ratio |\n|---|--:|---|--:|--:|")
    for peer, peer_seconds, tests, benchmarks in contests:
        times = [
            [peer_seconds(), *(plumb_seconds(scratch / tests, b, data) for b in benchmarks)] for _ in range(rounds)
        ]
        theirs, *best = (1e6 * min(column) for column in zip(*times, strict=True))
        for benchmark, ours in zip(benchmarks, best, strict=True):
            print(f"| {benchmark} | {ours:.3g} | {peer} | {theirs:.1f} | {theirs / ours:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds cnndm")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(Path(scratch), args.data.resolve(), args.rounds)


if __name__ == "__main__":
    main()
