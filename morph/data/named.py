"""Data that is given by name: public corpora, downloaded once, and the lists of `wordfreq`."""

import functools
import hashlib
import logging
import os
import tomllib
from pathlib import Path
from typing import Any

from morph.errors import UserError

log = logging.getLogger(__name__)

WORDFREQ = "wordfreq:"
HOST = "https://raw.githubusercontent.com"
_DEFAULT_WORDS = 50_000
_RETRIES = 3


@functools.cache
def catalogue() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("datasets.toml").read_text("utf-8"))


def _data_set(source: str) -> dict[str, Any] | None:
    name, colon, _ = source.partition(":")
    return catalogue().get(name) if colon else None


def encoding_of(source: str) -> str | None:
    return (_data_set(source) or {}).get("encodings", {}).get(Path(source).suffix)


def fetch(source: str) -> str:
    """The path of a named file, which is downloaded if it must be. Anything else comes back as it is."""
    if (data_set := _data_set(source)) is None:
        return source
    name, _, file = source.partition(":")
    origins = {each: origin for origin in data_set["sources"] for each in origin["files"]}
    if file not in origins:
        raise UserError(f"{source} is not known; {name} has {', '.join(origins)}.")
    folder = os.environ.get("MORPH_DATA")
    if folder and (local := Path(folder, data_set["folder"], file)).is_file():
        if hashlib.sha256(local.read_bytes()).hexdigest() != origins[file]["files"][file][0]:
            log.warning("%s is not the published %s; using it, since MORPH_DATA says so.", local, source)
        return str(local)
    try:
        return _download(source, data_set, origins[file])
    except (OSError, ValueError) as error:
        cause = "what came has the wrong hash" if type(error) is ValueError else type(error).__name__
        remedy = f"try again, or put it at {data_set['folder']}/{file} in a folder that MORPH_DATA names"
        raise UserError(f"{source} could not be downloaded ({cause}); {remedy}.") from error


def _download(source: str, data_set: dict[str, Any], origin: dict[str, Any]) -> str:
    """Pooch checks the hash, and only then moves the file into the cache. It pauses before each retry."""
    import platformdirs
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    file = source.partition(":")[2]
    target = platformdirs.user_cache_path("morph") / "data" / data_set["folder"] / file
    commit = f"{HOST}/{origin['repository']}/{origin['commit']}"
    digest, path = origin["files"][file]
    if not target.exists():
        log.info("Downloading %s, by %s. Licence: %s.", source, data_set["credit"], data_set["licence"])

    def retrieve(remote: str, digest: str, name: str) -> str:
        urls = {name: f"{commit}/{remote}"}
        return pooch.Pooch(target.parent, "", {name: digest}, urls, retry_if_failed=_RETRIES).fetch(name)

    def unpack(_url: str, output: str, _pooch: object) -> None:
        import tarfile

        archive_digest, archive = origin["archive"]
        with tarfile.open(retrieve(archive, archive_digest, archive)) as members:
            Path(output).write_bytes(members.extractfile(path).read())  # type: ignore[union-attr]

    if "archive" in origin:
        return pooch.retrieve(f"{commit}/{path}", digest, target.name, target.parent, downloader=unpack)
    return retrieve(path, digest, target.name)


def frequent_words(source: str) -> dict[str, int]:
    """The words of `wordfreq:LANGUAGE[:N]`, with their counts in a billion."""
    import wordfreq

    language, _, size = source.removeprefix(WORDFREQ).partition(":")
    if language not in (known := wordfreq.available_languages()):
        raise UserError(f"{source}: no such language; choose from {', '.join(sorted(known))}.")
    if size and not (size.isdecimal() and 0 < len(size.lstrip("0")) < 10):
        raise UserError(f"{source}: expected a number of words, as in wordfreq:{language}:20000.")
    frequencies = wordfreq.get_frequency_dict(language)
    words = wordfreq.top_n_list(language, int(size or _DEFAULT_WORDS))
    return {word: round(1e9 * frequencies[word]) for word in words}
