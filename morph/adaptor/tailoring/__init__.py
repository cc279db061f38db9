"""Decides the default model's cuts, from its grammars' posteriors, the word list and any analysed words."""
