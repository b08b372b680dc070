"""`python -m l0lab` is the `l0sim` command."""

from l0lab.cli import main

main(prog_name="l0sim")
