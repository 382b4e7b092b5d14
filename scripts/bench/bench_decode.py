"""Time plumb's decoding beside CTranslate2's and an earlier commit's, on the same inputs with the same threads.

    python scripts/bench/bench_decode.py --data DATA --work WORK [--commit COMMIT] [PATTERN...]

DATA holds wmt/, multi30k/ and cnndm/, as docs/papers.md describes. Converted models are kept in WORK.
A pattern such as 't5-small/*/full' picks cases. The sides take turns in fresh processes,
and each input counts with its best time. Run nothing else meanwhile.

The cases have a length penalty of 1, but for those called rectified, which have none. CTranslate2
runs those with no rectifier, since it has none.
"""

import gzip
import json
import sys
from dataclasses import dataclass
from statistics import median

from sides import SCRIPTS, Bench, Job, Peer, Reply, arguments, best_seconds, print_row, run

ARTICLES = "cnndm/raw-test-sample.jsonl.gz"


@dataclass(frozen=True)
class Model:
    """A checkpoint, and the sizes that say how much work it is."""

    layers: int
    width: int
    hidden: int
    vocabulary: int
    weight_bytes: int  # at full precision
    prefix: str = ""
    forced: tuple[str, ...] = ()
    min_len: int = 0
    max_len: int = 200
    texts: str = "wmt/newstest2019.en-de.src.en"
    delta: float = 1  # of the rectifier, times 1/V

    @property
    def weights_per_row(self) -> int:
        return self.layers * (6 * self.width + 2 * self.hidden) * self.width + self.vocabulary * self.width

    @property
    def weights_per_source_token(self) -> int:
        """The encoder, and the decoder's keys and values for its output."""
        return self.layers * (6 * self.width + 2 * self.hidden) * self.width


MODELS = {
    "t5-small": Model(6, 512, 2048, 32128, 2, prefix="translate English to German: "),
    # A random model never ends a sentence, so it is given a usual length.
    "opus-shape": Model(6, 512, 2048, 58101, 4, min_len=28, max_len=28),
    "bart-large-cnn": Model(12, 1024, 4096, 50264, 2, forced=("<s>",), min_len=56, max_len=141, texts=ARTICLES),
    "small": Model(2, 128, 256, 3001, 2, texts="multi30k/test_2016_flickr.en", delta=10),
}


@dataclass(frozen=True)
class Case:
    model: str
    width: int
    batch: int
    inputs: int
    int8: bool = False
    rectified: bool = False

    def __str__(self) -> str:
        kind = "rectified" if self.rectified else "batches" if self.batch > 1 else "width"
        return f"{self.model}/{kind}{self.width}/{'int8' if self.int8 else 'full'}"


SHAPES = [(4, 1, 10), (25, 1, 5), (200, 1, 2), (1, 32, 64), (4, 32, 64)]
CASES = [
    Case("small", 200, 1, 50, rectified=True),
    Case("t5-small", 200, 1, 5, rectified=True),
    *(Case(name, *shape, int8) for name in ("t5-small", "opus-shape") for int8 in (False, True) for shape in SHAPES),
    *(Case("bart-large-cnn", 4, 1, 2, int8) for int8 in (False, True)),
]


def texts_of(bench: Bench, case: Case) -> list[str]:
    model = MODELS[case.model]
    if model.texts == ARTICLES:
        with gzip.open(bench.data / ARTICLES, "rt", encoding="utf-8") as file:
            lines = [" ".join(json.loads(line)["article"].split()) for line in file]
    else:
        lines = (bench.data / model.texts).read_text(encoding="utf-8").split("\n")
    return [model.prefix + line for line in lines[: case.inputs]]


def job_of(bench: Bench, case: Case) -> Job:
    model = MODELS[case.model]
    job: Job = {"model": str(bench.checkpoint(case.model)), "int8": case.int8, "threads": bench.threads}
    job |= {"texts": texts_of(bench, case), "width": case.width, "batch": case.batch, "searches": 1}
    job |= {"min_len": model.min_len, "max_len": model.max_len, "forced": model.forced, "delta": model.delta}
    return job | {"no_penalty": case.rectified, "rectified": list(range(case.inputs)) if case.rectified else []}


def ctranslate2(bench: Bench, case: Case, env: dict[str, str]) -> Peer | None:
    if not bench.peers or case.model == "small":
        return None
    job = job_of(bench, case) | {"converted": str(bench.converted(case.model, case.int8))}
    command = [sys.executable, str(SCRIPTS / "bench_decode_peer.py")]
    return lambda ours: run(command, job | {"sources": ours.sources}, bench.env | env)


def least_seconds(bench: Bench, case: Case, reply: Reply) -> tuple[float, str]:
    """What the layers' products alone must take, and which ceiling holds the decoder's."""
    model = MODELS[case.model]
    products = bench.ceilings["int8_products" if case.int8 else "products"]
    encoding = sum(map(len, reply.sources)) * model.weights_per_source_token / products
    reading = reply.calls * model.weights_per_row * (1 if case.int8 else model.weight_bytes) / bench.ceilings["bytes"]
    multiplying = reply.rows * model.weights_per_row / products
    return encoding + max(reading, multiplying), "bandwidth" if reading > multiplying else "peak"


def row(bench: Bench, case: Case, job: Job, peer: Peer | None) -> list[str]:
    replies = bench.compare(job, peer)
    seconds = best_seconds(replies.ours)
    least, ceiling = least_seconds(bench, case, replies.ours[0])
    load = min(reply.load_seconds for reply in replies.ours)
    own = [f"{seconds / case.inputs:.3f}", f"{load:.2f}", f"{least / seconds:.0%} of {ceiling}"]
    return [str(case), *own, *replies.cells()]


def rectifier(bench: Bench) -> str:
    """The difference is below the noise between processes, so one process searches each input both ways.

    The rectifier changes the outputs, so the length is fixed to keep the steps the same.
    """
    lines = []
    for width, _, inputs in SHAPES[:3]:
        case = Case("t5-small", width, 1, 4 * inputs)
        texts = [text for text in texts_of(bench, case) for _ in range(4)]
        rectified = [i for i in range(len(texts)) if i % 4 in (1, 2)]  # each way goes first once
        job = job_of(bench, case) | {"texts": texts, "rectified": rectified, "min_len": 12, "max_len": 12}
        rounds = [bench.plumb(job).seconds for _ in range(bench.rounds)]
        ratios = [seconds[i] / seconds[i ^ 1] for seconds in rounds for i in rectified]
        lines.append(f"rectifier on, t5-small, width {width}: {median(ratios) - 1:+.1%} time, {len(ratios)} pairs")
    return "\n".join(lines)


def concurrency(bench: Bench) -> str:
    job, searches = job_of(bench, Case("t5-small", 4, 1, 24)), 2 * bench.threads
    pairs = [(bench.plumb(job), bench.plumb(job | {"searches": searches})) for _ in range(bench.rounds)]
    alone, together = (min(reply.wall_seconds for reply in side) for side in zip(*pairs, strict=True))
    return f"{searches} searches at once, t5-small, width 4: {alone / together:.2f}x the throughput of one"


def main() -> None:
    parser = arguments(__doc__, "cases, or 'rectifier' or 'concurrency'")
    parser.add_argument("--peer-avx2", action="store_true", help="hold CTranslate2 to AVX2, where it would use AVX-512")
    args = parser.parse_args()
    limits = ["CT2_FORCE_CPU_ISA", "ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS"]
    peer_env = dict.fromkeys(limits if args.peer_avx2 else [], "AVX2")

    bench = Bench(args)
    prepared = [(case, job_of(bench, case), ctranslate2(bench, case, peer_env)) for case in CASES if bench.wants(case)]
    if args.prepare:
        return
    bench.print_header(["case, beside CTranslate2", "s an input", "load s", "plumb reaches"])
    for case, job, peer in prepared:
        print_row(row(bench, case, job, peer))
    if bench.wants("rectifier"):
        print(rectifier(bench), flush=True)
    if bench.wants("concurrency"):
        print(concurrency(bench))


if __name__ == "__main__":
    main()
