"""Measuring how many accepted rows are right, and tightening the gate until enough are."""
