import pytest

from morph import UserError, adaptor
from morph.adaptor.grammar.automaton import compile_grammar
from morph.adaptor.grammar.rule_files import SHIPPED
from morph.adaptor.grammar.rules import Adaptor

HEAD = ["# readout: Stem", "1 1 Word --> Stem", "Stem --> Chars", "1 1 Chars --> Char"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Stem --> Char Stem"], "g.txt:5: Stem is adapted and recursive"),
        (["1 1 Chars --> Other", "1 1 Other --> Chars"], "g.txt:5: Chars rewrites to itself alone"),
        (["Stem --> Suffix"], "g.txt:5: Suffix has no rule"),
        (["1 1 Chars --> a Chars b"], "g.txt:5: Chars is embedded in itself"),
        (["Stem --> List", "1 1 List --> a List"], "g.txt:6: List never ends"),
        (["Stem -> a"], "g.txt:5: this is not a rule"),
        (["Stem -->"], "g.txt:5: this is not a rule"),
        (["1 1.5 Stem --> a"], "g.txt:5: a discount is at most 1"),
        (["# suffix: Ending"], "g.txt:5: Ending has no rule"),
        (["# tolls: Ending 1"], "g.txt:5: Ending has no rule"),
        (["# tolls: Stem"], "g.txt:5: each toll is a nonterminal and a number"),
        (["# tolls: Stem -1"], "g.txt:5: each toll is a nonterminal and a number"),
    ],
)
def test_a_grammar_that_cannot_run_is_refused_with_its_line(lines, message):
    with pytest.raises(UserError, match=message):
        adaptor.parse_grammar([*HEAD, *lines], "g.txt")


def test_a_grammar_with_too_many_states_is_refused():
    levels = [f"1 1 L{n} --> L{n + 1} L{n + 1} L{n + 1}" for n in range(20)]
    grammar = adaptor.parse_grammar([*levels, "L20 --> a"], readout=["L20"])
    with pytest.raises(UserError, match="simplify"):
        compile_grammar(grammar)


def test_a_comment_may_follow_a_rule():
    assert adaptor.parse_grammar([*HEAD, "Stem --> a b  # a note"]).rules[-1].children == ("a", "b")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([*HEAD, "Stem --> b", "b --> Chars"], "g.txt:6: b is also a letter"),
        ([HEAD[0], "1 1 Stem --> ^^^ q $$$"], "can spell none"),
    ],
)
def test_a_grammar_that_does_not_suit_the_words_is_refused(lines, message):
    with pytest.raises(UserError, match=message):
        adaptor.prepare(["ab"], adaptor.parse_grammar(lines, "g.txt"))


def test_the_readout_is_declared_or_given():
    with pytest.raises(UserError, match="--readout"):
        adaptor.parse_grammar(HEAD[1:])
    assert adaptor.parse_grammar(HEAD, readout=["Chars"]).readout == ("Chars",)


def test_numbers_are_weight_discount_and_concentration():
    grammar = adaptor.parse_grammar([*HEAD, "2 0.5 7 Stem --> a b"])
    assert grammar.adaptors == {"Stem": Adaptor(0.5, 7)}
    assert grammar.rules[-1].weight == 2


def test_a_file_saved_on_windows_is_the_same_grammar(tmp_path):
    (tmp_path / "g.txt").write_bytes(SHIPPED["Simple"].read_text().replace("\n", "\r\n").encode("utf-16"))
    assert (
        adaptor.load_grammar(str(tmp_path / "g.txt")).fingerprint
        == adaptor.load_grammar("simple").fingerprint
    )


@pytest.mark.parametrize(
    "text",
    [
        "###PREFIXES###\run\r\nun\n###SUFFIXES###\ring\rs\n###URLS###\nexample.org/grammar\n",
        "un-  # negation\n-ing, -s\n",
    ],
)
def test_affixes_come_in_sections_or_with_hyphens(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert adaptor.read_affixes(str(tmp_path / "a.txt")) == [
        ("un", "prefix"),
        ("ing", "suffix"),
        ("s", "suffix"),
    ]


def test_an_affix_of_no_side_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("un-\ning\n")
    with pytest.raises(UserError, match=r'a.txt:2: "ing" is neither'):
        adaptor.read_affixes(str(tmp_path / "a.txt"))
