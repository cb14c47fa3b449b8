"""Run every static check, and fail if any does."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CHECKS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports", "--no-cache"))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        # mypy and import-linter name a package after its folder, and a checkout can have any name.
        Path(folder, "primitiva").symlink_to(ROOT, target_is_directory=True)
        environment = os.environ | {"MYPYPATH": folder, "PYTHONPATH": folder}
        failed = [" ".join(check) for check in CHECKS if subprocess.call(check, cwd=ROOT, env=environment)]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
