"""Time SmolLM2-135M in plumb beside CTranslate2's Generator and llama.cpp, with the same prompts and threads.

    python scripts/bench/bench_lm.py --data DATA --work WORK [PATTERN...]

WORK/llama holds llama.cpp, as build-llama.sh makes it. The rest is as for bench_decode.py.
"""

import gzip
import json
import math
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from bench_decode import SCRIPTS, Bench, Job, Reply, arguments, run

MODEL = "smollm2"
LAYER_WEIGHTS, OUTPUT_WEIGHTS = 30 * 576 * (960 + 576 + 3 * 1536), 49152 * 576


@dataclass(frozen=True)
class Case:
    name: str
    peer: str
    width: int
    prompt: int  # tokens
    output: int  # tokens; the first comes with reading the prompt
    inputs: int
    timed: str  # "all", "prompt" or "steps"

    def seconds(self, replies: list[Reply]) -> float:
        """The sum of each input's best time."""

        def of(reply: Reply) -> list[float]:
            steps = [total - read for total, read in zip(reply.seconds, reply.prompt_seconds, strict=False)]
            return {"all": reply.seconds, "prompt": reply.prompt_seconds, "steps": steps}[self.timed]

        return math.fsum(map(min, zip(*map(of, replies), strict=True)))

    def least_seconds(self, ceilings: dict[str, float], int8: bool) -> float:
        """What the layers' products alone must take for one input."""
        products, weights = ceilings["int8_products" if int8 else "products"], LAYER_WEIGHTS + OUTPUT_WEIGHTS
        reading = weights * (1 if int8 else 2) / ceilings["bytes"]
        prompt = max(reading, self.prompt * LAYER_WEIGHTS / products)
        steps = (self.output - 1) * max(reading, self.width * weights / products)
        return {"all": prompt + steps, "prompt": prompt, "steps": steps}[self.timed]


CASES = [
    Case("width4", "CTranslate2", 4, 30, 32, 2, "all"),
    Case("one", "llama.cpp", 1, 30, 33, 3, "steps"),
    Case("prompt", "llama.cpp", 1, 512, 1, 2, "prompt"),
    Case("four", "llama.cpp", 4, 30, 33, 2, "steps"),
]


def articles(data: Path, count: int) -> list[str]:
    """The ends of long articles, which share no prefix that either side could keep."""
    with gzip.open(data / "cnndm/raw-train.jsonl.gz", "rt", encoding="utf-8") as file:
        split = (json.loads(line)["article"].split() for line in file)
        return [" ".join(words[-600:]) for words in split if len(words) > 700][:count]


def peer_model(bench: Bench, peer: str, int8: bool) -> Path:
    if peer == "CTranslate2":
        return bench.converted(MODEL, int8)
    whole, path = bench.work / f"{MODEL}-f32.gguf", bench.work / f"{MODEL}-{'q8_0' if int8 else 'f16'}.gguf"
    if not whole.exists():
        writer = SCRIPTS.parent / "parity/write_gguf.py"
        subprocess.run([sys.executable, writer, whole], check=True, capture_output=True)
    if not path.exists():
        subprocess.run([sys.executable, SCRIPTS / "bench_lm_peer.py", whole, path], env=llama(bench), check=True)
    return path


def llama(bench: Bench) -> dict[str, str]:
    return {"PYTHONPATH": str(bench.work / "llama"), "LLAMA_CPP_LIB_PATH": str(bench.work / "llama/build/bin")}


def compare(bench: Bench, case: Case, int8: bool) -> str:
    job: Job = {"model": str(bench.checkpoint(MODEL)), "int8": int8, "threads": bench.threads, "peer": case.peer}
    job |= {"texts": articles(bench.data, case.inputs), "converted": str(peer_model(bench, case.peer, int8))}
    job |= {"width": case.width, "prompt_len": case.prompt, "max_len": case.output}
    ours, theirs = [], []
    for _ in range(bench.rounds):
        ours.append(bench.plumb(job))
        peer = [sys.executable, str(SCRIPTS / "bench_lm_peer.py")]
        theirs.append(run(peer, job | {"sources": ours[0].sources}, bench.env | llama(bench)))
    our_time, their_time = case.seconds(ours) / case.inputs, case.seconds(theirs) / case.inputs
    tokens = {"all": case.output, "prompt": case.prompt, "steps": case.width * (case.output - 1)}[case.timed]
    same = sum(a == b for a, b in zip(ours[0].outputs, theirs[0].outputs, strict=True))
    cells = [
        case.peer,
        f"{tokens / our_time:.0f} / {tokens / their_time:.0f}",
        f"{their_time / our_time:.2f}x",
        f"{case.least_seconds(bench.ceilings, int8) / our_time:.0%}",
        " / ".join(f"{max(reply.megabytes for reply in side):.0f}" for side in (ours, theirs)),
        "" if case.name == "four" else f"{same} of {case.inputs}",
    ]
    return " | ".join(cells)


def perplexity(bench: Bench) -> str:
    job: Job = {"model": str(bench.checkpoint(MODEL)), "texts": articles(bench.data, 32), "prompt_len": 128}
    full, rounded = (bench.plumb(job | {"int8": int8}).perplexity for int8 in (False, True))
    return f"perplexity of 32 passages of 128 tokens: {full:.3f}, and {rounded:.3f} in int8 ({rounded / full - 1:+.2%})"


def main() -> None:
    args = arguments(__doc__, "cases, such as 'smollm2/one/*', or 'perplexity'").parse_args()
    bench = Bench(args.data, args.work, args.threads, args.rounds)
    print(bench.describe())
    print("| case | beside | tokens a second, plumb / peer | ratio | ceiling | peak MB | same output |")
    print("|---|---|---|---|---|---|---|")
    for int8 in (False, True):
        for case in CASES:
            name = f"{MODEL}/{case.name}/{'int8' if int8 else 'full'}"
            if any(fnmatch(name, pattern) for pattern in args.patterns):
                print(f"| {name} | {compare(bench, case, int8)} |", flush=True)
    if any(fnmatch("perplexity", pattern) for pattern in args.patterns):
        print(perplexity(bench))


if __name__ == "__main__":
    main()
