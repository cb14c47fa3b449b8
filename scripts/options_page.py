"""Write docs/options.md from the declarations in options/."""

from pathlib import Path

from primitiva.cli import flag
from primitiva.options import BATCH, BY_COMMAND, COMMON, TRAIN, WARMUP, Option
from primitiva.options.notation import CLASSES

PAGE = Path(__file__).resolve().parents[1] / "docs" / "options.md"
INTRODUCTION = """\
<!-- Written by scripts/options_page.py from options/. Edit those, not this page. -->
# Options

An option has the same name as a Python keyword, as a flag and in a [preset](presets.md). Lengths are in the input's own
units. Passing `None` is the same as leaving an option out.
"""


def page() -> str:
    sections = {f"`{name}`": options for name, options in BY_COMMAND.items() if options}
    sections |= {"`batch`": BATCH, "Every command that has an input": COMMON}
    sections |= {"`train`": TRAIN, "`warmup`": WARMUP}
    return "\n".join([INTRODUCTION, *(_section(title, options) for title, options in sections.items())])


def _section(title: str, options: tuple[Option, ...]) -> str:
    rows = [f"| `{one.name}` | `{flag(one)}` | {_takes(one)} | {_default(one)} | {one.help} |\n" for one in options]
    return f"## {title}\n\n| Keyword | Flag | Takes | Default | Effect |\n|---|---|---|---|---|\n{''.join(rows)}"


_BY_UNIT = {"box": "Four or six numbers", "camera": "Four numbers, a 3 x 3 matrix, or a file"}


def _takes(option: Option) -> str:
    if option.type is bool:
        return "`True` or `False`; the flag takes no value, and `--no-` before its name turns it off"
    if option.unit in ("plane", "lock"):
        return f"One or more {option.unit}s"
    if option.unit in _BY_UNIT:
        return _BY_UNIT[option.unit]
    if option.unit == "class":
        return "Numbers from 0 to 255, or any of " + ", ".join(f"`{name}`" for name in CLASSES)
    if option.choices:
        return ("Any of " if option.many else "One of ") + ", ".join(f"`{choice}`" for choice in option.choices)
    kind = option.unit or ("whole number" if option.type is int else "number")
    limits = {"at least": option.minimum, "at most": option.maximum}
    kind = f"one or more {kind}s" if option.many else kind
    return ", ".join([kind.capitalize(), *(f"{name} {limit}" for name, limit in limits.items() if limit is not None)])


def _default(option: Option) -> str:
    if option.default is None:
        return "Unset"
    if option.default == option.choices:
        return "All"
    return ", ".join(f"`{one}`" for one in (option.default if option.many else [option.default]))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
