"""The default model: networks label each letter with an edit, and a reranker weighs their best analyses."""
