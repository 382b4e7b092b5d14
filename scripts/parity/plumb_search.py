"""Run jobs through scripts/parity/paritysearch, which describes their fields."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def search(jobs: list[dict[str, Any]], work: Path) -> list[dict[str, Any]]:
    subprocess.run(["go", "build", "-o", work, "./scripts/parity/paritysearch"], cwd=ROOT, check=True)
    stdin = "".join(json.dumps(job) + "\n" for job in jobs).encode()
    stdout = subprocess.run([work / "paritysearch"], input=stdin, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in stdout.splitlines()]
