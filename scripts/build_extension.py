"""Build the extension's zips: one for each platform and Python version, with its wheels inside."""

import argparse
import importlib.util
import itertools
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import tomli_w

ROOT = Path(__file__).resolve().parents[1]
MANIFEST = "blender_manifest.toml"
SIZE_LIMIT = 200_000_000  # bytes; the extension platform takes no larger file

# For each Python, the numpy of the oldest Blender that runs on it. The wheels must work with that one.
NUMPY = {"3.11": "1.26.4", "3.13": "2.2.6", "3.14": "2.3.5"}


@dataclass(frozen=True)
class Platform:
    """One of Blender's platforms, in the words of the tools that fetch its wheels."""

    triple: str  # for uv, which resolves with the target's environment markers, as pip cannot
    tags: tuple[str, ...]  # for pip: every wheel tag that Blender's oldest supported system runs


PLATFORMS = {
    "linux-x64": Platform(
        "x86_64-manylinux_2_28", ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64")
    ),
    "macos-arm64": Platform("aarch64-apple-darwin", ("macosx_12_0_arm64",)),
    "windows-x64": Platform("x86_64-pc-windows-msvc", ("win_amd64",)),
}
CAD_PLATFORMS = PLATFORMS | {  # IfcOpenShell needs a later glibc than Blender does
    "linux-x64": Platform("x86_64-manylinux_2_31", (*PLATFORMS["linux-x64"].tags, "manylinux_2_31_x86_64"))
}


def output_of(*command: str | Path, given: str | None = None) -> str:
    """Run a tool in the repository, and stop with its own words if it fails."""
    done = subprocess.run(command, cwd=ROOT, input=given, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def resolve(platform: Platform, python: str, cad: bool) -> list[str]:
    """The project's dependencies and theirs, pinned to suit Blender's numpy, and without it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    dependencies = project["dependencies"] + (project["optional-dependencies"]["cad"] if cad else [])
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-header", "--no-annotate"]
    target = [f"--python={sys.executable}", f"--python-version={python}"]
    wheels = [f"--python-platform={platform.triple}", "--only-binary=:all:", "--no-emit-package=numpy"]
    return output_of(*command, *target, *wheels, given="\n".join([*dependencies, f"numpy=={NUMPY[python]}"])).split()


def download_wheels(platform: Platform, python: str, cad: bool, folder: Path) -> list[Path]:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    target = [f"--python-version={python}", *(f"--platform={tag}" for tag in platform.tags)]
    output_of(*command, *target, *resolve(platform, python, cad))
    return sorted(folder.glob("*.whl"))


def copy_sources(folder: Path) -> None:
    """Copy what git does not ignore. Blender's builder then leaves out what the manifest excludes."""
    listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    for name in listed:
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)


def blender_tool(*arguments: str | Path) -> None:
    """Run `blender --command extension`, of which the `bpy` wheel has a copy that needs no Blender to start."""
    spec = importlib.util.find_spec("bpy")
    if spec is None or spec.origin is None:
        sys.exit("Building the extension needs bpy: install the `blender` extra")
    scripts = next(Path(spec.origin).parent.glob("*/scripts"))
    tool, tags = scripts / "addons_core/bl_pkg/cli/blender_ext.py", scripts / "modules/_bpy_internal/extensions/tags.py"
    output_of(sys.executable, tool, *arguments, "--valid-tags", tags)


def pack(source: Path, platform: str, wheels: list[Path], archive: Path) -> None:
    """Zip a folder of sources and wheels, and have Blender validate the result."""
    manifest = tomllib.loads((source / MANIFEST).read_text("utf-8"))
    manifest |= {"platforms": [platform], "wheels": [f"./{wheel.relative_to(source).as_posix()}" for wheel in wheels]}
    (source / MANIFEST).write_text(tomli_w.dumps(manifest), "utf-8")
    blender_tool("build", "--source-dir", source, "--output-filepath", archive)
    blender_tool("validate", archive)


def build(platform: str, python: str, output: Path, cad: bool = False) -> Path:
    """The `cad` zip is for installing from disk, where no limit on its size applies."""
    manifest = tomllib.loads((ROOT / MANIFEST).read_text("utf-8"))
    name = f"{manifest['id']}-{manifest['version']}{'-cad' * cad}-{platform}-cp{python.replace('.', '')}.zip"
    with tempfile.TemporaryDirectory() as scratch:
        source, archive = Path(scratch, "source"), Path(scratch, name)
        copy_sources(source)
        wheels = download_wheels((CAD_PLATFORMS if cad else PLATFORMS)[platform], python, cad, source / "wheels")
        pack(source, platform, wheels, archive)
        if not cad and archive.stat().st_size >= SIZE_LIMIT:
            sys.exit(f"{name} has {archive.stat().st_size:,} bytes, and must stay under {SIZE_LIMIT:,}")
        output.mkdir(parents=True, exist_ok=True)
        return Path(shutil.move(archive, output / name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", nargs="+", choices=PLATFORMS, default=PLATFORMS, help="default: all")
    parser.add_argument("--python", nargs="+", choices=NUMPY, default=NUMPY, help="Blender's Python; default: all")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="the folder for the zips; default: dist")
    parser.add_argument("--cad", action="store_true", help="bundle what STEP and IFC files need too")
    arguments = parser.parse_args()
    for platform, python in itertools.product(arguments.platform, arguments.python):
        archive = build(platform, python, arguments.output, arguments.cad)
        print(f"{archive} ({archive.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
