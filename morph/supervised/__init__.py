"""Segmenters that learn from analysed words: an edit tagger, the 2017 paper's cED and cED+LM, and cSMT."""
