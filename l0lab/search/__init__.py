"""Searching for a schedule or a program that fails, and shrinking what was found."""
