"""Run every static check, and fail if any does."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = ROOT / "pyproject.toml"
CHECKS: dict[str, list[str | Path]] = {
    "lint": ["ruff", "check", ROOT],
    "format": ["ruff", "format", "--check", ROOT],
    "types": ["mypy", "--config-file", SETTINGS, "--cache-dir", ROOT / ".mypy_cache"],
    "layers": ["lint-imports", "--config", SETTINGS, "--no-cache", "--no-logo"],
}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        # mypy and import-linter name a package after its folder, and a checkout can have any name.
        Path(folder, "primitiva").symlink_to(ROOT, target_is_directory=True)
        failed = [name for name, command in CHECKS.items() if subprocess.call(command, cwd=folder)]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
