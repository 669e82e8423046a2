import os
import resource
import signal
import stat
import threading

import pytest

from passframe.common.output_files import make_folder, open_whole, write_whole


def permissions(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_an_output_is_its_owners_alone_even_where_it_replaces_a_public_file(tmp_path):
    make_folder(tmp_path / "out")
    path = tmp_path / "out" / "face.dg2"
    path.touch(0o644)

    write_whole(path, b"record")

    assert (path.read_bytes(), permissions(path), permissions(path.parent)) == (b"record", 0o600, 0o700)


def test_a_write_that_runs_out_of_room_keeps_the_earlier_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "face.dg2"
    path.write_bytes(b"earlier")
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"face\.dg2"):
            write_whole(path, bytes(15_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)

    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("face.dg2", b"earlier")]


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
