"""What bench_decode.py and bench_lm.py share: building the sides of a comparison, and running them in turn.

The sides are the working tree, an earlier commit and a peer. Each runs a job in a fresh process.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
REPOSITORY = SCRIPTS.parents[1]
Job = dict[str, object]

# The other two models are "small", the repository's translator, and "opus-shape", a random Marian model.
HUB_NAMES = {
    "t5-small": "google-t5/t5-small",
    "bart-large-cnn": "facebook/bart-large-cnn",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}


@dataclass
class Reply:
    """What a side reports."""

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


Peer = Callable[[Reply], Reply]  # runs a job, given plumb's reply to it
Timed = Callable[[Reply], list[float]]  # the seconds that count, for each input


def whole(reply: Reply) -> list[float]:
    return reply.seconds


def best_seconds(replies: list[Reply], timed: Timed = whole) -> float:
    """The sum of each input's best time."""
    return math.fsum(map(min, zip(*map(timed, replies), strict=True)))


@dataclass
class Comparison:
    """Each side's replies, one a round. A side that did not run has none."""

    ours: list[Reply] = field(default_factory=list)
    earlier: list[Reply] = field(default_factory=list)
    peer: list[Reply] = field(default_factory=list)

    def cells(self, timed: Timed = whole) -> list[str]:
        """The ratios to the earlier commit and the peer, peak memory, and how many outputs are plumb's."""
        others = [self.earlier, self.peer]
        peaks = [f"{max(r.megabytes for r in side):.0f}" if side else "-" for side in [self.ours, *others]]
        same = [str(self.same_outputs(side)) if side else "-" for side in others]
        ratios = [self.ratio(side, timed) if side else "-" for side in others]
        return [*ratios, " / ".join(peaks), f"{' / '.join(same)} of {len(self.ours[0].outputs)}"]

    def ratio(self, other: list[Reply], timed: Timed) -> str:
        """How many times as fast plumb is, and the range of that over the rounds."""
        best = f"{best_seconds(other, timed) / best_seconds(self.ours, timed):.2f}"
        rounds = [sum(timed(theirs)) / sum(timed(ours)) for ours, theirs in zip(self.ours, other, strict=True)]
        return f"{best} ({min(rounds):.2f} to {max(rounds):.2f})" if len(rounds) > 1 else best

    def same_outputs(self, other: list[Reply]) -> int:
        return sum(a == b for a, b in zip(self.ours[0].outputs, other[0].outputs, strict=True))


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


def in_python(code: str) -> str:
    """Run code apart, since a child's peak memory starts at its parent's."""
    fixtures = SCRIPTS.parent / "fixtures"
    return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=fixtures, text=True).strip()


def build(tree: Path, program: Path) -> str:
    subprocess.run(
        ["go", "build", "-buildvcs=false", "-o", program, "./scripts/bench/benchdecode"], cwd=tree, check=True
    )
    return str(program)


def build_commit(commit: str, work: Path) -> str:
    """Build today's benchdecode against a commit's library, so that both sides do the same job."""
    revision = ["git", "rev-parse", "--verify", commit + "^{commit}"]
    name = subprocess.check_output(revision, cwd=REPOSITORY, text=True).strip()
    tree = work / name
    if not tree.exists():
        archive = work / f"{name}.zip"
        subprocess.run(["git", "archive", "--output", archive, name], cwd=REPOSITORY, check=True)
        shutil.unpack_archive(archive, tree)
        archive.unlink()
    shutil.rmtree(tree / "scripts/bench/benchdecode", ignore_errors=True)
    shutil.copytree(SCRIPTS / "benchdecode", tree / "scripts/bench/benchdecode")
    return build(tree, work / f"benchdecode-{name}")


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.data: Path = args.data
        self.work: Path = args.work.resolve()
        self.threads: int = args.threads
        self.rounds: int = args.rounds
        self.commit: str | None = args.commit
        self.peers: bool = not args.no_peers
        self.patterns: list[str] = args.patterns
        self.env = {"GOMAXPROCS": str(self.threads), "OMP_NUM_THREADS": str(self.threads)}
        self.work.mkdir(parents=True, exist_ok=True)
        self.program = build(REPOSITORY, self.work / "benchdecode")
        self.earlier = build_commit(self.commit, self.work) if self.commit else None

    def wants(self, case: object) -> bool:
        return any(fnmatch(str(case), pattern) for pattern in self.patterns)

    @cached_property
    def ceilings(self) -> dict[str, float]:
        return dict(json.loads(subprocess.check_output([self.program, "-ceilings"], env=os.environ | self.env)))

    def print_header(self, own_columns: list[str]) -> None:
        """Describe the machine, and start a table whose last columns are those of Comparison.cells."""
        top, earlier = self.ceilings, self.commit or "a commit"
        print(
            f"{self.threads} threads, {top['path']}: {top['bytes'] / 1e9:.0f} GB/s, "
            f"{2 * top['products'] / 1e9:.0f} GFLOP/s, {2 * top['int8_products'] / 1e9:.0f} GOP/s in int8\n"
        )
        columns = [*own_columns, f"times {earlier}", "times the peer"]
        columns += [f"peak MB, plumb / {earlier} / peer", f"same output, {earlier} / peer"]
        print_row(columns)
        print("|---" * len(columns) + "|")

    def checkpoint(self, name: str) -> Path:
        if name == "small":
            return REPOSITORY / "examples/debias/model"
        folder = self.work / name
        if folder.exists():
            return folder
        if name == "opus-shape":
            in_python(f"import pathlib, make_fixtures as m; m.save_opus_shape(pathlib.Path({str(folder)!r}))")
        else:
            files = "allow_patterns=['*.json', '*.model', 'merges.txt', 'model.safetensors'], ignore_patterns='*/*'"
            download = f"import huggingface_hub as h; print(h.snapshot_download({HUB_NAMES[name]!r}, {files}))"
            folder.symlink_to(in_python(download))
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

    def plumb(self, job: Job) -> Reply:
        return run([self.program], job, self.env)

    def compare(self, job: Job, peer: Peer | None) -> Comparison:
        replies = Comparison()
        for _ in range(self.rounds):
            replies.ours.append(self.plumb(job))
            if self.earlier:
                replies.earlier.append(run([self.earlier], job, self.env))
            if peer:
                replies.peer.append(peer(replies.ours[0]))
        return replies


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def arguments(description: str, patterns: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--commit", help="time this commit of plumb too; ae8c2df or later")
    parser.add_argument("--no-peers", action="store_true", help="time only plumb")
    parser.add_argument("--prepare", action="store_true", help="build and convert what the cases need, and stop")
    parser.add_argument("patterns", nargs="*", default=["*"], help=patterns)
    return parser
