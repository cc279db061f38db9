"""The Gibbs sampler: charts, trees, seating and parameters, and the chains that run it."""
