import os

import pytest

from morph.atomic import whole_file, whole_text_file


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    with pytest.raises(FileExistsError), whole_file(tmp_path / "a", overwrite=False) as file:
        file.write(b"ours")
        (tmp_path / "a").write_text("theirs")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    with whole_text_file(tmp_path / "link") as file:
        file.write("é\r\n")
    assert (tmp_path / "private").read_bytes() == b"\xc3\xa9\r\n"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with whole_text_file(pipe) as file:
            file.write("through")
        assert (reader.read(), pipe.is_fifo()) == ("through", True)
