"""The steps of `evolve`: route a seed, make harder questions, and gate them."""
