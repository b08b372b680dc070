"""Stand-alone programs and texts with which a maintainer can confirm a bug on a card."""
