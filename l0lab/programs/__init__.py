"""Scenarios as source text: generated at random, written from a log, and shrunk."""
