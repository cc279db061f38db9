"""From a rule file to the finite automaton that the sampler runs."""
