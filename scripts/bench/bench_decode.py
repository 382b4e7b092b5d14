"""Time plumb's decoding beside CTranslate2's, on the same inputs with the same threads.

    python scripts/bench/bench_decode.py --data DATA --work WORK [PATTERN...]

DATA holds wmt/ and cnndm/, as docs/data.md describes. Converted models are kept in WORK.
A pattern such as 't5-small/*/full' picks cases. The two sides take turns in fresh processes,
and each input counts with its best time. Run nothing else meanwhile.
"""

import argparse
import gzip
import json
import math
import os
import subprocess
import sys
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from statistics import median

SCRIPTS = Path(__file__).resolve().parent
Job = dict[str, object]


@dataclass(frozen=True)
class Model:
    """A checkpoint, and the sizes that say how much work it is."""

    hub_name: str | None  # None for a random Marian model of opus-mt's shape
    layers: int
    width: int
    hidden: int
    vocabulary: int
    weight_bytes: int  # at full precision
    prefix: str = ""
    forced: tuple[str, ...] = ()
    min_len: int = 0
    max_len: int = 200
    articles: bool = False

    @property
    def weights_per_row(self) -> int:
        return self.layers * (6 * self.width + 2 * self.hidden) * self.width + self.vocabulary * self.width

    @property
    def weights_per_source_token(self) -> int:
        """The encoder, and the decoder's keys and values for its output."""
        return self.layers * (6 * self.width + 2 * self.hidden) * self.width


MODELS = {
    "t5-small": Model("google-t5/t5-small", 6, 512, 2048, 32128, 2, prefix="translate English to German: "),
    # A random model never ends a sentence, so it is given a usual length.
    "opus-shape": Model(None, 6, 512, 2048, 58101, 4, min_len=28, max_len=28),
    "bart-large-cnn": Model(
        "facebook/bart-large-cnn", 12, 1024, 4096, 50264, 2, forced=("<s>",), min_len=56, max_len=141, articles=True
    ),
}
OTHERS = {"smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct"}


@dataclass(frozen=True)
class Case:
    model: str
    width: int
    batch: int
    inputs: int
    int8: bool

    def __str__(self) -> str:
        shape = f"{'batches' if self.batch > 1 else 'width'}{self.width}"
        return f"{self.model}/{shape}/{'int8' if self.int8 else 'full'}"


SHAPES = [(4, 1, 10), (25, 1, 5), (200, 1, 2), (1, 32, 64), (4, 32, 64)]
CASES = [
    Case(name, width, batch, inputs, int8)
    for name, model in MODELS.items()
    for int8 in (False, True)
    for width, batch, inputs in ([(4, 1, 2)] if model.articles else SHAPES)
]


@dataclass
class Reply:
    """What either side reports."""

    load_seconds: float
    seconds: list[float]
    outputs: list[list[int]]
    megabytes: float
    sources: list[list[int]] = field(default_factory=list)
    wall_seconds: float = 0
    calls: int = 0
    rows: int = 0
    prompt_seconds: list[float] = field(default_factory=list)
    perplexity: float = 0


def run(command: list[str], job: Job, env: dict[str, str]) -> Reply:
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | env)
    assert process.stdin and process.stdout
    process.stdin.write(json.dumps(job).encode())
    process.stdin.close()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[-1]} failed")
    return Reply(**json.loads(output), megabytes=usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def best_seconds(replies: list[Reply]) -> float:
    return math.fsum(map(min, zip(*(reply.seconds for reply in replies), strict=True)))


def in_python(code: str) -> str:
    """Run code apart, since a child's peak memory starts at its parent's."""
    fixtures = SCRIPTS.parent / "fixtures"
    return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=fixtures, text=True).strip()


class Bench:
    def __init__(self, data: Path, work: Path, threads: int, rounds: int) -> None:
        self.data, self.work, self.threads, self.rounds = data, work.resolve(), threads, rounds
        self.work.mkdir(parents=True, exist_ok=True)
        self.env = {"GOMAXPROCS": str(threads), "OMP_NUM_THREADS": str(threads)}
        self.program = str(self.work / "benchdecode")
        subprocess.run(["go", "build", "-o", self.program, "./benchdecode"], cwd=SCRIPTS, check=True)
        self.ceilings = json.loads(subprocess.check_output([self.program, "-ceilings"], env=os.environ | self.env))

    def describe(self) -> str:
        top = self.ceilings
        return (
            f"{self.threads} threads, {top['path']}: {top['bytes'] / 1e9:.0f} GB/s, "
            f"{2 * top['products'] / 1e9:.0f} GFLOP/s, {2 * top['int8_products'] / 1e9:.0f} GOP/s in int8\n"
        )

    def checkpoint(self, name: str) -> Path:
        folder, hub_name = self.work / name, MODELS[name].hub_name if name in MODELS else OTHERS[name]
        if folder.exists():
            return folder
        if hub_name is None:
            in_python(f"import pathlib, make_fixtures as m; m.save_opus_shape(pathlib.Path({str(folder)!r}))")
        else:
            files = "allow_patterns=['*.json', '*.model', 'merges.txt', 'model.safetensors'], ignore_patterns='*/*'"
            folder.symlink_to(
                in_python(f"import huggingface_hub as h; print(h.snapshot_download({hub_name!r}, {files}))")
            )
        return folder

    def converted(self, name: str, int8: bool) -> Path:
        """Each precision is converted beforehand, which gives CTranslate2 its fastest and leanest start."""
        precision = "int8" if int8 else "float32"
        folder = self.work / f"{name}-ct2-{precision}"
        if not (folder / "model.bin").exists():
            converter = f"ctranslate2.converters.TransformersConverter({str(self.checkpoint(name))!r})"
            in_python(
                f"import ctranslate2; {converter}.convert({str(folder)!r}, quantization={precision!r}, force=True)"
            )
        return folder

    def texts(self, model: Model, count: int) -> list[str]:
        if model.articles:
            with gzip.open(self.data / "cnndm/raw-test-sample.jsonl.gz", "rt", encoding="utf-8") as file:
                lines = [" ".join(json.loads(line)["article"].split()) for line in file]
        else:
            lines = (self.data / "wmt/newstest2019.en-de.src.en").read_text(encoding="utf-8").split("\n")
        return [model.prefix + line for line in lines[:count]]

    def job(self, case: Case) -> Job:
        model = MODELS[case.model]
        job: Job = {"model": str(self.checkpoint(case.model)), "int8": case.int8, "threads": self.threads}
        job |= {"texts": self.texts(model, case.inputs), "width": case.width, "batch": case.batch, "searches": 1}
        return job | {"min_len": model.min_len, "max_len": model.max_len, "forced": model.forced}

    def plumb(self, job: Job) -> Reply:
        return run([self.program], job, self.env)

    def least_seconds(self, case: Case, reply: Reply) -> tuple[float, str]:
        """What the layers' products alone must take, and which ceiling holds the decoder's."""
        model = MODELS[case.model]
        products = self.ceilings["int8_products" if case.int8 else "products"]
        encoding = sum(map(len, reply.sources)) * model.weights_per_source_token / products
        reading = (
            reply.calls * model.weights_per_row * (1 if case.int8 else model.weight_bytes) / self.ceilings["bytes"]
        )
        multiplying = reply.rows * model.weights_per_row / products
        return encoding + max(reading, multiplying), "bandwidth" if reading > multiplying else "peak"

    def against_peer(self, case: Case, peer_env: dict[str, str]) -> str:
        job = self.job(case) | {"converted": str(self.converted(case.model, case.int8))}
        ours, theirs = [], []
        for _ in range(self.rounds):
            ours.append(self.plumb(job))
            peer = [sys.executable, str(SCRIPTS / "bench_decode_peer.py")]
            theirs.append(run(peer, job | {"sources": ours[0].sources}, self.env | peer_env))
        our_time, their_time = best_seconds(ours), best_seconds(theirs)
        least, ceiling = self.least_seconds(case, ours[0])
        same = sum(a == b for a, b in zip(ours[0].outputs, theirs[0].outputs, strict=True))
        cells = [
            f"{our_time / case.inputs:.3f} / {their_time / case.inputs:.3f}",
            f"{their_time / our_time:.2f}x",
            f"{least / our_time:.0%} of {ceiling}",
            " / ".join(f"{max(reply.megabytes for reply in side):.0f}" for side in (ours, theirs)),
            " / ".join(f"{min(reply.load_seconds for reply in side):.2f}" for side in (ours, theirs)),
            f"{same} of {case.inputs}",
        ]
        return f"| {case} | {' | '.join(cells)} |"

    def rectifier(self) -> str:
        """The difference is below the noise between processes, so one process searches each input both ways.

        The rectifier changes the outputs, so the length is fixed to keep the steps the same.
        """
        lines = []
        for width, _, inputs in SHAPES[:3]:
            case = Case("t5-small", width, 1, 4 * inputs, False)
            texts = [text for text in self.texts(MODELS[case.model], case.inputs) for _ in range(4)]
            rectified = [i for i in range(len(texts)) if i % 4 in (1, 2)]  # each way goes first once
            job = self.job(case) | {"texts": texts, "rectified": rectified, "min_len": 12, "max_len": 12}
            rounds = [self.plumb(job).seconds for _ in range(self.rounds)]
            ratios = [seconds[i] / seconds[i ^ 1] for seconds in rounds for i in rectified]
            lines.append(f"rectifier on, t5-small, width {width}: {median(ratios) - 1:+.1%} time, {len(ratios)} pairs")
        return "\n".join(lines)

    def concurrency(self) -> str:
        job, searches = self.job(Case("t5-small", 4, 1, 24, False)), 2 * self.threads
        pairs = [(self.plumb(job), self.plumb(job | {"searches": searches})) for _ in range(self.rounds)]
        alone, together = (min(reply.wall_seconds for reply in side) for side in zip(*pairs, strict=True))
        return f"{searches} searches at once, t5-small, width 4: {alone / together:.2f}x the throughput of one"


def arguments(description: str, patterns: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("patterns", nargs="*", default=["*"], help=patterns)
    return parser


def main() -> None:
    parser = arguments(__doc__, "cases, or 'rectifier' or 'concurrency'")
    parser.add_argument("--peer-avx2", action="store_true", help="hold CTranslate2 to AVX2, where it would use AVX-512")
    args = parser.parse_args()

    def wanted(name: object) -> bool:
        return any(fnmatch(str(name), pattern) for pattern in args.patterns)

    bench = Bench(args.data, args.work, args.threads, args.rounds)
    limits = ["CT2_FORCE_CPU_ISA", "ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS"]
    peer_env = dict.fromkeys(limits if args.peer_avx2 else [], "AVX2")
    print(bench.describe())
    print("| case (plumb / CTranslate2) | s an input | ratio | plumb reaches | peak MB | load s | same output |")
    print("|---|---|---|---|---|---|---|")
    for case in filter(wanted, CASES):
        print(bench.against_peer(case, peer_env), flush=True)
    if wanted("rectifier"):
        print(bench.rectifier(), flush=True)
    if wanted("concurrency"):
        print(bench.concurrency())


if __name__ == "__main__":
    main()
