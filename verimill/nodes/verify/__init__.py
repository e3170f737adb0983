"""The steps of `verify`: VeriEvol's hypothesis-test-verify agent."""
