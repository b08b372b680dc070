"""Intel's own adapter binaries. Importing this package downloads and builds nothing."""
