"""Grids of experiments. A cell is run as a command, so nothing here imports JAX.

spec      a grid file, and the points that it spans
cells     a point's flags and folder
running   one cell's commands, and their record
identity  when two pieces of work are the same
launching what is left to do
local     a pool on this machine
slurm     an array on a cluster
summary   means, deviations and significance
tables    Markdown and LaTeX
plots     scores, lines and learning curves
report    the report's files
"""
