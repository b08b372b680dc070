"""What l0sim needs of the real computer: a cache, downloads and helper processes."""
