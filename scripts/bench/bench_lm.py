"""Time SmolLM2-135M in plumb beside CTranslate2's Generator, llama.cpp and an earlier commit.

    python scripts/bench/bench_lm.py --data DATA --work WORK [--commit COMMIT] [PATTERN...]

WORK/llama holds llama.cpp, as build-llama.sh makes it. The rest is as for bench_decode.py.

The cases rewrite, schema and free are greedy answers to requests, timed with their prompts, in which
plumb guesses tokens ahead. A peer writes as many tokens as plumb did, one a pass. The other cases
continue a text with no guesses.
"""

import gzip
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from sides import SCRIPTS, Bench, Job, Peer, Reply, arguments, best_seconds, print_row, run

MODEL = "smollm2"
LAYER_WEIGHTS, OUTPUT_WEIGHTS = 30 * 576 * (960 + 576 + 3 * 1536), 49152 * 576
ORDER_FIELDS = {"item": "string", "quantity": "integer", "city": "string", "express": "boolean"}
ORDER_SCHEMA = {
    "type": "object",
    "properties": {name: {"type": kind} for name, kind in ORDER_FIELDS.items()},
    "required": list(ORDER_FIELDS),
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Case:
    name: str
    peer: str | None
    width: int
    prompt: int  # tokens; 0 for a chat
    output: int  # the most tokens; the first comes with reading the prompt
    inputs: int
    timed: str  # "all", "prompt" or "steps"

    def seconds(self, reply: Reply) -> list[float]:
        steps = [total - read for total, read in zip(reply.seconds, reply.prompt_seconds, strict=True)]
        return {"all": reply.seconds, "prompt": reply.prompt_seconds, "steps": steps}[self.timed]

    def tokens(self, reply: Reply) -> int:
        """How many were read or written in those seconds."""
        written = sum(map(len, reply.outputs))
        steps = self.width * (written - self.inputs)
        return {"all": written, "prompt": self.inputs * self.prompt, "steps": steps}[self.timed]

    def least_seconds(self, ceilings: dict[str, float], int8: bool, reply: Reply) -> float:
        """What the layers' products alone must take."""
        products, weights = ceilings["int8_products" if int8 else "products"], LAYER_WEIGHTS + OUTPUT_WEIGHTS
        reading = weights * (1 if int8 else 2) / ceilings["bytes"]
        prompts = sum(max(reading, len(source) * LAYER_WEIGHTS / products) for source in reply.sources)
        steps = max((reply.calls - self.inputs) * reading, (reply.rows - self.inputs) * weights / products)
        return {"all": prompts + steps, "prompt": prompts, "steps": steps}[self.timed]


CASES = [
    Case("rewrite", "llama.cpp", 1, 0, 128, 4, "all"),
    Case("schema", None, 1, 0, 64, 8, "all"),
    Case("free", "llama.cpp", 1, 0, 96, 3, "all"),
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


def requests(data: Path, case: Case) -> list[str]:
    """What a chat case asks. None of it was used in choosing how tokens are guessed."""
    if case.name == "schema":
        orders = (SCRIPTS / "benchgrammar/orders.jsonl").read_text(encoding="utf-8").splitlines()
        return ["Give this order as JSON:\n\n" + json.loads(line)["text"] for line in orders[: case.inputs]]
    if case.name == "rewrite":
        lines = (data / "wmt/newstest2019.en-de.src.en").read_text(encoding="utf-8").split("\n")
        passages = [" ".join(lines[start : start + 3]) for start in range(0, 100 * case.inputs, 100)]
        return ["Correct the spelling and grammar of this text:\n\n" + passage for passage in passages]
    captions = (data / "multi30k/test_2016_flickr.en").read_text(encoding="utf-8").split("\n")
    return ["Write a story about this scene: " + caption for caption in captions[: case.inputs]]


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


def name_of(case: Case, int8: bool) -> str:
    return f"{MODEL}/{case.name}/{'int8' if int8 else 'full'}"


def job_of(bench: Bench, case: Case, int8: bool) -> Job:
    job: Job = {"model": str(bench.checkpoint(MODEL)), "int8": int8, "width": case.width, "max_len": case.output}
    if case.prompt:
        return job | {"texts": articles(bench.data, case.inputs), "prompt_len": case.prompt}
    schema = json.dumps(ORDER_SCHEMA) if case.name == "schema" else ""
    return job | {"texts": requests(bench.data, case), "chat": True, "schema": schema}


def peer_of(bench: Bench, case: Case, int8: bool) -> Peer | None:
    if not bench.peers or not case.peer:
        return None
    job: Job = {"peer": case.peer, "converted": str(peer_model(bench, case.peer, int8)), "threads": bench.threads}
    job |= {"int8": int8, "width": case.width, "max_len": case.output}

    def peer(ours: Reply) -> Reply:
        work: Job = {"sources": ours.sources, "lengths": [len(output) for output in ours.outputs]}
        return run([sys.executable, str(SCRIPTS / "bench_lm_peer.py")], job | work, bench.env | llama(bench))

    return peer


def row(bench: Bench, case: Case, int8: bool, peer: Peer | None) -> list[str]:
    replies = bench.compare(job_of(bench, case, int8), peer)
    first, seconds = replies.ours[0], best_seconds(replies.ours, case.seconds)
    speed = f"{case.tokens(first) / seconds:.0f}"
    if peer:
        speed += f" / {case.tokens(first) / best_seconds(replies.peer, case.seconds):.0f} ({case.peer})"
    each_call = sum(map(len, first.outputs)) / first.calls
    reaches = case.least_seconds(bench.ceilings, int8, first) / seconds
    return [name_of(case, int8), speed, f"{each_call:.2f}", f"{reaches:.0%}", *replies.cells(case.seconds)]


def perplexity(bench: Bench) -> str:
    job: Job = {"model": str(bench.checkpoint(MODEL)), "texts": articles(bench.data, 32), "prompt_len": 128}
    full, rounded = (bench.plumb(job | {"int8": int8}).perplexity for int8 in (False, True))
    return f"perplexity of 32 passages of 128 tokens: {full:.3f}, and {rounded:.3f} in int8 ({rounded / full - 1:+.2%})"


def main() -> None:
    args = arguments(__doc__, "cases, such as 'smollm2/one/*', or 'perplexity'").parse_args()
    bench = Bench(args)
    wanted = [(case, int8) for int8 in (False, True) for case in CASES if bench.wants(name_of(case, int8))]
    peers = [peer_of(bench, case, int8) for case, int8 in wanted]
    if args.prepare:
        bench.checkpoint(MODEL)
        return
    bench.print_header(["case", "tokens a second, plumb / peer", "tokens a call", "of the ceiling"])
    for (case, int8), peer in zip(wanted, peers, strict=True):
        print_row(row(bench, case, int8, peer))
    if bench.wants("perplexity"):
        print(perplexity(bench))


if __name__ == "__main__":
    main()
