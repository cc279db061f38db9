"""A module for each kind of file. Each turns its kind into entries; `layouts` says which kind a file is."""
