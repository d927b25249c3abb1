import pickle

import pytest

from gitfault.errors import AmbiguousError, InputError
from gitfault.storage.files import replace_file, replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    file = tmp_path / "list.json"
    file.write_text("old")

    def write_half():
        with replacing(file) as stream:
            stream.write(b"half")
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match=r"list\.json"):
        write_half()
    assert [(found, found.read_text()) for found in tmp_path.iterdir()] == [(file, "old")]


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    file, link = tmp_path / "list.json", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    replace_file(link, b"new")

    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_log_that_is_open_for_appending_keeps_its_lines(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        replace_file(tmp_path / f"/dev/fd/{stream.fileno()}", b"later\n")

    assert log.read_text() == "earlier\nlater\n"


@pytest.mark.parametrize("error", [InputError("cause", hint="cure"), AmbiguousError("cause", ["a"], hint="cure")])
def test_an_error_survives_the_way_from_a_worker(error):
    received = pickle.loads(pickle.dumps(error))

    assert (type(received), str(received), vars(received)) == (type(error), "cause", vars(error))
