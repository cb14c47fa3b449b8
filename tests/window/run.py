"""Install a zip in the real Blender, with a profile of its own, and use it as a person and as a script would.

On Linux without a screen, run this under `xvfb-run -a -s "-screen 0 1400x900x24"`. Screenshots need `scrot`.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples" / "plate.ply"
PICTURE = HERE.parents[1] / "examples" / "room.jpg"
WINDOW = ("--enable-event-simulate", "-noaudio", "--window-geometry", "0", "0", "1400", "900")
BACKGROUND = ("--background", "--python-exit-code", "1")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path, help="the extension, built for this Blender's Python")
    parser.add_argument("--blender", default="blender", help="the program")
    parser.add_argument("--scan", type=Path, default=EXAMPLE, help="a PLY point cloud with a cylinder in it")
    parser.add_argument("--screenshots", type=Path, help="a folder for pictures of the window")
    parser.add_argument("--large", type=Path, help="a PLY cloud of millions of points, to time the pauses on")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        check(given.blender, given.zip.resolve(), given.scan.resolve(), given.large, given.screenshots, Path(folder))
    print("All checks passed")


def check(program, archive, scan, large, screenshots, folder):
    def blender(*arguments, profile="with", status=0):
        (folder / profile).mkdir(exist_ok=True)
        variables = os.environ | {"BLENDER_USER_RESOURCES": str(folder / profile)}
        done = subprocess.run([program, *arguments], env=variables, timeout=900, check=False)
        assert done.returncode == status, f"{arguments} ended with status {done.returncode}"

    saved, result, passed = folder / "saved.blend", folder / "result.json", folder / "passed"
    blender("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive)
    blender(*BACKGROUND, "--python", HERE / "prepare_profile.py")
    blender(*WINDOW, "--python", HERE / "in_window.py", "--", scan, saved, passed, screenshots or "")
    assert passed.exists(), "The checks in the window failed"
    if large:
        passed.unlink()
        blender(*WINDOW, "--python", HERE / "large_scan.py", "--", large.resolve(), folder / "large.blend", passed)
        assert passed.exists(), "The checks on the large scan failed"
    blender(*BACKGROUND, saved, "--python", HERE / "without_extension.py", profile="without")
    blender(*BACKGROUND, "--python", HERE / "in_background.py", "--", scan)
    blender("--command", "primitiva", "detect", scan, "-o", result, "-o", folder / "written.blend")
    assert json.loads(result.read_text("utf-8"))["primitives"]
    blender(*BACKGROUND, folder / "written.blend", "--python", HERE / "without_extension.py", profile="without")
    blender("--command", "primitiva", "photo", PICTURE, "-o", folder / "photo.glb")  # its writer needs the wheels
    blender("--command", "primitiva", "detect", folder / "missing.ply", status=1)


if __name__ == "__main__":
    main()
