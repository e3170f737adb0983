"""Instruments that know nothing of graphs."""
