"""A sentence's choice among its words' analyses and glosses.

The `lexicon` gives each word its `candidates`, which `features` describe alone, beside their neighbours and
beside the translation. A log-linear model `scores` them. `learning` fits it to texts, each part of which is
judged by a lexicon of the others, and `choosing` applies it.
"""
