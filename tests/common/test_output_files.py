import os
import resource
import signal
import stat
import threading
from contextlib import contextmanager

import pytest

from passframe.common.output_files import make_folder, open_growing, open_whole, write_whole


def permissions(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_an_output_is_its_owners_alone_even_where_it_replaces_a_public_file(tmp_path):
    make_folder(tmp_path / "out")
    path = tmp_path / "out" / "face.dg2"
    path.touch(0o644)

    write_whole(path, b"record")

    assert (path.read_bytes(), permissions(path), permissions(path.parent)) == (b"record", 0o600, 0o700)


@contextmanager
def room_for(byte_count):
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_write_that_runs_out_of_room_keeps_the_earlier_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "face.dg2"
    path.write_bytes(b"earlier")

    with pytest.raises(OSError, match=r"face\.dg2"), room_for(5000):
        write_whole(path, bytes(15_000))

    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("face.dg2", b"earlier")]


@pytest.mark.parametrize("line_length", [90, 50_000])
def test_a_growing_report_shows_each_line_at_once_and_goes_if_one_is_cut_short(tmp_path, line_length):
    path = tmp_path / "rows.csv"

    def write():
        with room_for(50), open_growing(path) as file:
            file.write("first\n")
            assert (path.read_text(), permissions(path)) == ("first\n", 0o600)
            file.write("x" * line_length + "\n")

    with pytest.raises(OSError, match=r"rows\.csv"):
        write()

    assert not path.exists()


def test_a_file_has_its_name_only_once_it_is_whole(tmp_path):
    with open_whole(tmp_path / "list.csv", "w", encoding="utf-8") as file:
        file.write("é")
        assert not (tmp_path / "list.csv").exists()

    assert (tmp_path / "list.csv").read_bytes() == "é".encode()


def test_a_missing_folder_is_reported_under_the_outputs_own_name(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent/crop\.jpg"):
        write_whole(tmp_path / "absent" / "crop.jpg", b"")


def test_links_and_pipes_are_written_through_and_not_replaced(tmp_path):
    link, pipe, heard = tmp_path / "link", tmp_path / "pipe", []
    link.symlink_to(tmp_path / "target")
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: heard.append(pipe.read_bytes()))
    reader.start()

    write_whole(link, b"one")
    write_whole(pipe, b"two")
    reader.join()

    assert (link.is_symlink(), link.read_bytes(), pipe.is_fifo(), heard) == (True, b"one", True, [b"two"])
