"""Time the Python function, the command line and the operator, each in processes of its own."""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .clouds import generate
from .export import write_ply
from .tables import print_head, print_row

ROOT = Path(__file__).resolve().parents[1]
INTERFACES = ("function", "command", "operator")


def run(interface: str, scan: Path, cache: Path, calls: int = 1) -> tuple[float, list[float]]:
    """The seconds from the start of a process to its end, and those of each call in it."""
    if interface == "command":
        arguments = ["primitiva", "detect", str(scan), "-o", str(scan.with_suffix(".json"))]
    else:
        arguments = ["benchmarks.calls", interface, str(scan), str(calls)]
    environment = os.environ | {"PRIMITIVA_CACHE": str(cache)}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"The {interface} failed:\n{done.stdout}{done.stderr}")
    return seconds, [float(text) for text in re.findall(r"^seconds: (\S+)$", done.stdout, re.MULTILINE)]


def report(interface: str, scans: dict[int, Path], cache: Path) -> None:
    """A row for the first run ever, on the smallest scan; then one for each scan with the kernels cached."""
    process, calls = run(interface, scans[min(scans)], cache)
    print_row(interface, f"{min(scans):,}", "compiled now", process, min(calls, default=math.nan), math.nan)
    for points, scan in scans.items():
        process, calls = run(interface, scan, cache)
        later = run(interface, scan, cache, calls=4)[1][1:] if calls else []
        first, best = min(calls, default=math.nan), min(later, default=math.nan)
        print_row(interface, f"{points:,}", "cached", process, first, best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES, help="each compiles anew")
    parser.add_argument("--points", nargs="+", type=int, default=[20_000, 2_000_000], help="the sizes of the clouds")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scans = {points: Path(folder, f"{points}.ply") for points in arguments.points}
        for points, scan in scans.items():
            write_ply(generate("plate", points=points).points, scan)
        print_head("Interface", "Points", "Kernels", "Whole process, s", "First call, s", "Best later call, s")
        for interface in arguments.interfaces:
            report(interface, scans, Path(folder, interface))


if __name__ == "__main__":
    main()
