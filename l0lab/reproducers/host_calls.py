"""What a scenario does on the host, and its own calls of the driver, as C."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from l0lab.reproducers.listing import Listing, literal, no_form
from l0lab.reproducers.ur_calls import UrCalls
from l0sim import Pointer, ZeError, ZeResult

_MAX_PERIOD = 128
_MAX_PIECES = 16
_HANDLE, _MADE, _DESC = "void *", "void **", "const struct ze_desc *"
_DRIVER = {
    "event_pool_create": {
        "{context}": _HANDLE,
        "&(struct ze_desc){{0x10, NULL, {{{flags}, {count}}}}}": _DESC,
        "0": "uint32_t",
        "NULL": _MADE,
        "{made}": _MADE,
    },
    "event_pool_destroy": {"{pool}": _HANDLE},
    "event_create": {
        "{pool}": _HANDLE,
        "&(struct ze_desc){{0x11, NULL, {{{index}, {signal_scope}, {wait_scope}}}}}": _DESC,
        "{made}": _MADE,
    },
    "event_destroy": {"{event}": _HANDLE},
    "event_host_signal": {"{event}": _HANDLE},
    "event_host_reset": {"{event}": _HANDLE},
    "event_host_synchronize": {"{event}": _HANDLE, "{timeout_ns}u": "uint64_t"},
    "event_query_status": {"{event}": _HANDLE},
    "command_list_create_immediate": {
        "{context}": _HANDLE,
        "{device}": _HANDLE,
        "&(struct ze_desc){{0xe, NULL, "
        "{{{ordinal}, {index}, {flags}, {mode}, {priority}}}}}": _DESC,
        "{made}": _MADE,
    },
    "command_list_append_memory_fill": {
        "{command_list}": _HANDLE,
        "{destination}": _HANDLE,
        "{pattern}": "const void *",
        "{pattern_size}": "size_t",
        "{size}": "size_t",
        "{signal}": _HANDLE,
        "0": "uint32_t",
        "NULL": _MADE,
    },
    "command_list_host_synchronize": {"{command_list}": _HANDLE, "{timeout_ns}u": "uint64_t"},
    "command_list_destroy": {"{command_list}": _HANDLE},
}
"""The arguments of each, with their types. Intel's wheels have no header for the driver."""
_NOT_WRITTEN = "devices", "counter_based", "interrupt", "wait"


class HostCalls:
    def __init__(self, listing: Listing, ur: UrCalls) -> None:
        self.prototypes: dict[str, str] = {}
        """The parameters of each driver function that is called."""
        self._listing = listing
        self._ur = ur

    def write_host(self, method: str, given: Mapping[str, Any], result: Any) -> None:
        listing, spell = self._listing, self._ur.spell
        match method:
            case "sleep":
                listing.write(f"pause_for({-(-int(given['ns']) // 1000)});")
            case "spawn":
                thread = listing.declare(result, "thread", "pthread_t")
                listing.write(f"pthread_create(&{thread}, NULL, {spell(given['body'])}, NULL);")
            case "join":
                listing.write(f"pthread_join({spell(given['thread'])}, NULL);")
            case "malloc":
                contents = given["contents"]
                size = contents if isinstance(contents, int) else len(contents)
                listing.write(f"{listing.declare(result, 'memory', 'void *')} = calloc({size}, 1);")
                if not isinstance(contents, int):
                    self._write_pieces("set_bytes", result, bytes(contents), with_zeros=False)
            case "write":
                self._write_pieces("set_bytes", given["pointer"], bytes(given["data"]), True)
            case "read":
                # A card's fresh memory is not zero, so a zero may be a byte that nothing wrote.
                known = b"" if self._ur.launches.has_computed else result
                if not self._write_pieces("EXPECT_BYTES", given["pointer"], known, False):
                    listing.write(f"read_bytes({spell(given['pointer'])}, {given['size']});")
            case _:
                raise no_form(f"sim.host.{method}")

    def write_driver(self, method: str, given: Mapping[str, Any], outcome: Any) -> None:
        if method not in _DRIVER or any(map(given.get, _NOT_WRITTEN)):
            raise no_form(f"this call of sim.ze.{method}")
        listing, words = self._listing, dict[str, str]()
        for name, value in given.items():
            if isinstance(value, bytes):
                words |= {name: literal(value), f"{name}_size": str(len(value))}
            elif name not in _NOT_WRITTEN:
                words[name] = self._ur.spell(int(value) if isinstance(value, int) else value)
        if "{made}" in (arguments := _DRIVER[method]):
            words["made"] = f"&{listing.declare(outcome, 'native', _HANDLE)}"
        function = f"ze{method.title().replace('_', '')}"
        self.prototypes[function] = ", ".join(arguments.values())
        call = f"{function}({', '.join(arguments).format(**words)})"
        if isinstance(outcome, ZeError) or outcome is ZeResult.NOT_READY or self._ur.may_fail:
            listing.write(f"TRY({call});")
        elif method == "event_query_status":
            listing.write(f"POLL({call} == 0);")
        else:
            listing.write(f"CHECK({call});")

    def _write_pieces(self, function: str, start: Pointer, data: bytes, with_zeros: bool) -> bool:
        pieces = [each for each in _pieces(data) if with_zeros or any(each[2])]
        for offset, size, pattern in pieces:
            operands = self._ur.spell(start + offset), size, literal(pattern), len(pattern)
            self._listing.write(f"{function}({', '.join(map(str, operands))});")
        return bool(pieces)


def _pieces(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield the offset and size of each, with the pattern that it repeats."""
    periods = range(1, min(_MAX_PERIOD, len(data) // 2) + 1)
    if period := next((each for each in periods if data[each:] == data[:-each]), None):
        yield 0, len(data), data[:period]
        return
    groups = itertools.islice(itertools.groupby(data), _MAX_PIECES)
    offset = 0
    for byte, size in [(byte, len(list(run))) for byte, run in groups]:
        yield offset, size, bytes([byte])
        offset += size
    if rest := data[offset:]:
        yield offset, len(rest), rest
