"""cSMT: monotone phrase-based translation of a word's letters into its analysis."""
