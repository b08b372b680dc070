"""The checks on the lifetimes, ends and contents of the blocks of USM that a program holds."""
