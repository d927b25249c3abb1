"""What an install gets. The other tests run from the checkout, and would not miss a file."""

import tarfile
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_has_the_data_the_hook_and_the_man_page(tmp_path):
    with tarfile.open(next(SdistBuilder(str(PROJECT)).build(directory=str(tmp_path)))) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    (source,) = (tmp_path / "unpacked").iterdir()
    files = (file for file in (PROJECT / "gitfault").rglob("*") if file.is_file() and file.suffix != ".pyc")

    with ZipFile(next(WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        assert {file.relative_to(PROJECT).as_posix() for file in files} <= set(wheel.namelist())
        assert any(name.endswith("share/man/man1/git-fault.1") for name in wheel.namelist())
        assert b"\r" not in wheel.read("gitfault/review/pre-push")
