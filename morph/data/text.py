"""What a word of running text is."""

import regex

# A match is a run of text that stays together. Group 1 is all of it if it is a word, and None otherwise.
# No match has white space in it or looks across any, so text may be cut at white space first.
WORD = regex.compile(
    r"""
      (?:[A-Za-z][A-Za-z0-9+]{0,15}+://|www\.)\S++                      # a URL
    | (?<![\w.+%-])[\w.+%-]{1,64}+@[\w-]++(?:\.[\w-]++)++               # an e-mail address
    | (['’]?\p{L}(?:[\p{L}\p{M}]++|['’\u200c\u200d])*+)(?![\p{N}_])     # a word; apostrophes are letters
    | [\p{L}\p{M}\p{N}_]++(?:['’]\p{L}++)?                              # a number, or a code such as mp3
    """,
    regex.VERBOSE,
)
