"""Quantities as a report prints them."""


def format_ns(ns: int) -> str:
    """Return a time such as `41.2 us`."""
    for unit, scale in (("s", 10**9), ("ms", 10**6), ("us", 10**3)):
        if ns >= scale:
            return f"{ns / scale:.1f} {unit}"
    return f"{ns} ns"


def format_bytes(size: int) -> str:
    """Return an exact size such as `4 KiB` or `4,100 bytes`."""
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= scale and size % scale == 0:
            return f"{size // scale:,} {unit}"
    return plural(size, "byte")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
