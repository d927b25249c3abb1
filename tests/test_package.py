"""What an install gets. The other tests run from the checkout, and would not miss a file."""

import re
import subprocess
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_has_the_data_the_hook_and_the_man_page(tmp_path):
    sdist = next(SdistBuilder(str(PROJECT)).build(directory=str(tmp_path)))
    (tmp_path / "unpacked").mkdir()
    subprocess.run(["tar", "-xf", sdist, "-C", tmp_path / "unpacked"], check=True)
    (source,) = (tmp_path / "unpacked").iterdir()
    files = (file for file in (PROJECT / "gitfault").rglob("*") if file.is_file() and file.suffix != ".pyc")

    with ZipFile(next(WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        assert {file.relative_to(PROJECT).as_posix() for file in files} <= set(wheel.namelist())
        assert any(name.endswith("share/man/man1/git-fault.1") for name in wheel.namelist())
        assert b"\r" not in wheel.read("gitfault/review/pre-push")


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12's Python 3.11.2 matches `(?:...)*+` wrongly. `(?>(?:...)*)` means the same, and works there."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    sources = (PROJECT / "gitfault").rglob("*.py")

    assert [source.name for source in sources if possessive.search(source.read_text("utf-8"))] == []
