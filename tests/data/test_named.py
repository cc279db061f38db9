import hashlib
import http.server
import io
import math
import re
import tarfile
import threading
from pathlib import Path

import pytest

from morph.data import named
from morph.data.named import fetch
from morph.errors import UserError
from morph.formats.reading import read

CONTENT = "kissoja\tkisso j a\npäät\tpää t\n".encode("latin1")


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def archive():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        member = tarfile.TarInfo("inner")
        member.size = len(CONTENT)
        tar.addfile(member, io.BytesIO(CONTENT))
    return buffer.getvalue()


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves the set `toy` on loopback. Its `fault` spoils the first `faulty` answers."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            host.requests.append(self.path)
            body = archive() if self.path.endswith(".tar") else CONTENT
            fault = host.fault if len(host.requests) <= host.faulty else None
            if fault == "hung up":
                return
            self.send_response({"absent": 404, "busy": 503}.get(fault, 200))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write({"changed": body.upper(), "broken": body[:5]}.get(fault, body))

    host = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    host.requests, host.fault, host.faulty = [], None, math.inf
    origin = {"repository": "a/b", "commit": "c0"}
    sources = [
        origin | {"files": {"x/gold.fin": [sha256(CONTENT), "data/gold"]}},
        origin
        | {"archive": [sha256(archive()), "all.tar"], "files": {"packed.fin": [sha256(CONTENT), "inner"]}},
    ]
    toy = {
        "folder": "t",
        "credit": "us",
        "licence": "CC0",
        "encodings": {".fin": "latin1"},
        "sources": sources,
    }
    monkeypatch.setattr(named, "catalogue", lambda: {"toy": toy})
    monkeypatch.setattr(named, "HOST", f"http://127.0.0.1:{host.server_port}")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MORPH_DATA", raising=False)
    threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
    yield host
    host.shutdown()
    host.server_close()


@pytest.mark.parametrize(("name", "path"), [("toy:x/gold.fin", "data/gold"), ("toy:packed.fin", "all.tar")])
def test_a_set_is_downloaded_once_and_credited(server, said, name, path):
    assert read(name)[1].morphs == read(name)[1].morphs == ("pää", "t")
    assert server.requests == [f"/a/b/c0/{path}"]
    assert said.text.count("by us. Licence: CC0") == 1


@pytest.mark.parametrize("name", ["toy:x/gold.fin", "toy:packed.fin"])
@pytest.mark.parametrize(
    ("fault", "cause"), [("changed", "wrong hash"), ("broken", "Error"), ("absent", "HTTP")]
)
def test_a_bad_download_leaves_nothing_behind(server, tmp_path, name, fault, cause):
    server.fault = fault
    with pytest.raises(UserError, match=f"{cause}.*MORPH_DATA"):
        fetch(name)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(server.requests) == 4
    server.fault = None
    assert len(read(name)) == 2


@pytest.mark.parametrize("name", ["toy:x/gold.fin", "toy:packed.fin"])
@pytest.mark.parametrize("fault", ["busy", "broken", "hung up"])
def test_a_download_outlasts_a_passing_fault(server, name, fault):
    server.fault, server.faulty = fault, 2
    assert Path(fetch(name)).read_bytes() == CONTENT
    assert len(server.requests) == 3


def test_morph_data_is_looked_in_first(server, tmp_path, monkeypatch, said):
    (tmp_path / "t").mkdir()
    (tmp_path / "t/packed.fin").write_text("dogs\tdog s\n")
    monkeypatch.setenv("MORPH_DATA", str(tmp_path))
    assert read("toy:packed.fin")[0].word == "dogs"
    assert not server.requests
    assert "is not the published" in said.text


def test_only_catalogued_files_are_names(server):
    assert fetch("C:\\toy.txt") == "C:\\toy.txt"
    with pytest.raises(UserError, match=r"toy has x/gold\.fin, packed\.fin"):
        fetch("toy:../secret")


def test_every_set_is_pinned_and_credited():
    for data_set in named.catalogue().values():
        assert data_set["credit"] and data_set["licence"]
        for origin in data_set["sources"]:
            assert re.fullmatch("[0-9a-f]{40}", origin["commit"])
            assert all(re.fullmatch("[0-9a-f]{64}", digest) for digest, _ in origin["files"].values())


def test_wordfreq():
    words = read("wordfreq:id:100").words
    assert (len(words), words.most_common(1)[0][0]) == (100, "yang")
    for name, message in [("wordfreq:xx", "no such language"), ("wordfreq:id:0", "a number of words")]:
        with pytest.raises(UserError, match=message):
            read(name)
