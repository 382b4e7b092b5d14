"""Time one step of beam search on one core, in plumb and in PyTorch.

A step takes a row of 32,000 logits for each hypothesis, normalises the rows,
rectifies them or not, and selects the best candidates. The two sides take turns
for some rounds, and each keeps its fastest. Run it from the repository's root:

    python scripts/bench/bench_step.py
"""

import argparse
import ctypes
import platform
import re
import subprocess
import tempfile
import time
from pathlib import Path

import torch

VOCAB = 32_000
WIDTHS = (4, 25, 200)
STARTS = 4  # as in BenchmarkStep, each call starts one row further on
# The names of BenchmarkStep's cases, with the spread of their logits and their delta.
CASES = {
    "plain": (3.0, 0.0),
    "rectified": (3.0, 1 / VOCAB),
    "rectified-flat": (0.5, 1 / VOCAB),
}

Timings = dict[tuple[str, int], float]


def torch_step(logits: torch.Tensor, totals: torch.Tensor, delta: float) -> None:
    """Do what transformers does with the model's output, and Eq. 4 if delta is set."""
    if delta:
        left = torch.relu(torch.softmax(logits, dim=-1) - delta)
        log_probs = torch.log(left / left.sum(dim=-1, keepdim=True))
    else:
        log_probs = torch.log_softmax(logits, dim=-1)
    torch.topk((log_probs + totals).view(-1), 2 * len(logits))


def time_torch(seconds: float) -> Timings:
    """Return the seconds that a step takes in PyTorch."""
    timings: Timings = {}
    for name, (spread, delta) in CASES.items():
        for width in WIDTHS:
            logits = torch.randn(width + STARTS, VOCAB) * spread
            totals = -torch.rand(width, 1).sort(dim=0).values
            torch_step(logits[:width], totals, delta)
            steps, start = 0, time.perf_counter()
            while time.perf_counter() - start < seconds:
                torch_step(logits[steps % STARTS :][:width], totals, delta)
                steps += 1
            timings[name, width] = (time.perf_counter() - start) / steps
    return timings


def time_plumb(binary: Path, seconds: float) -> Timings:
    """Return the seconds that a step takes in whole searches by plumb."""
    flags = ["-test.run=^$", "-test.bench=^BenchmarkStep$", "-test.cpu=1"]
    output = subprocess.check_output([str(binary), *flags, f"-test.benchtime={seconds}s"], text=True)
    lines = re.findall(r"BenchmarkStep/([\w-]+)/(\d+).*\s([\d.]+) ns/step", output)
    return {(name, int(width)): float(ns) / 1e9 for name, width, ns in lines}


def keep_freed_memory() -> None:
    """Stop glibc from unmapping PyTorch's large tensors, which would cost it page faults in every step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)


def main() -> None:
    """Print a table of the times and their ratios."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.2, help="for each timing")
    args = parser.parse_args()
    keep_freed_memory()
    torch.set_num_threads(1)
    torch.manual_seed(1)

    ours: list[Timings] = []
    theirs: list[Timings] = []
    with tempfile.TemporaryDirectory() as folder, torch.inference_mode():
        binary = Path(folder) / "beam.test.exe"
        subprocess.run(["go", "test", "-c", "-o", str(binary), "./beam"], check=True)
        for _ in range(args.rounds):
            ours.append(time_plumb(binary, args.seconds))
            theirs.append(time_torch(args.seconds))

    capability = torch.backends.cpu.get_cpu_capability()
    print(f"PyTorch {torch.__version__} ({capability}), one thread, V = {VOCAB}\n")
    print("| rows | width | plumb, µs | PyTorch, µs | ratio |\n|---|--:|--:|--:|--:|")
    for name, width in theirs[0]:
        plumb = min(timings[name, width] for timings in ours) * 1e6
        peer = min(timings[name, width] for timings in theirs) * 1e6
        print(f"| {name} | {width} | {plumb:.0f} | {peer:.0f} | {peer / plumb:.1f}x |")


if __name__ == "__main__":
    main()
