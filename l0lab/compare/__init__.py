"""Comparing adapters: where their driver calls part, and which releases have a fault."""
