import pytest

import morph
from morph.errors import UserError

ROWS = "kind\tunkind\tJ\tJ\tun\tprefix\nhappy\thappiness\tJ\tN\tness\tsuffix\n"
READ = [("unkind", ("un", "kind"), ("prefix", "stem")), ("happiness", ("happy", "ness"), ("stem", "suffix"))]


@pytest.mark.parametrize("text", [ROWS, "unkind\tun- kind\nhappiness\thappy -ness\n"])
def test_both_layouts_of_derivations_read_alike(tmp_path, text):
    (path := tmp_path / "derivations.tsv").write_text(text)
    assert [(each.word, each.morphs, each.roles) for each in morph.read(path)] == READ


def test_a_broken_row_is_refused_by_its_line(tmp_path):
    (path := tmp_path / "derivations.tsv").write_text(ROWS + "walk\twalker\ter\n")
    with pytest.raises(UserError, match=r"derivations.tsv:3: expected a base, a derived word"):
        morph.read(path)


def test_a_row_with_no_affix_is_left_out(tmp_path):
    (path := tmp_path / "derivations.tsv").write_text(ROWS + "walk\twalker\tV\tN\t\tsuffix\n")
    assert [each.word for each in morph.read(path)] == ["unkind", "happiness"]
