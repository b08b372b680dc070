"""From what people paste into a bug report to the entries of the catalogue that fit it."""
