"""A call of the Python UR API as C, for one release's header.

Most follow from their declaration, which has the C name of each parameter.
"""

from collections.abc import Mapping
from enum import Enum, Flag
from typing import Any

from adapter import (
    Device,
    EventInfo,
    EventStatus,
    MapFlag,
    MemFlag,
    NativeProperties,
    QueueFlag,
    QueueInfo,
    UrError,
)
from adapter.api.handles import Handle
from adapter.contract.records import Role
from adapter.intel.header import ENUMERATIONS
from adapter.intel.interface import TO_DEVICE, TO_HOST, Form
from adapter.ur.declaration import Function
from l0lab.reproducers.launches import Launches
from l0lab.reproducers.listing import Listing, literal, no_form
from l0sim import Pointer, ZeCommandList

_PREFIXES = {kind: prefix for prefix, kind in ENUMERATIONS.items()}
_C_TYPES = {
    "buffer": "mem",
    "command_buffer": "exp_command_buffer",
    "pool": "usm_pool",
    "graph": "exp_graph",
    "executable_graph": "exp_executable_graph",
}
_WITH_NO_FORM = (
    "device_get_info",
    "device_partition",
    "event_set_callback",
    "enqueue_cooperative_kernel_launch_exp",
    "kernel_suggest_max_cooperative_group_count",
    "command_buffer_update_kernel_launch_exp",
)
_ANSWER_BYTES = {
    "EVENT_INFO_COMMAND_EXECUTION_STATUS": 4,
    "EVENT_INFO_COMMAND_TYPE": 4,
    "EVENT_INFO_REFERENCE_COUNT": 4,
    "QUEUE_INFO_EMPTY": 1,
    "QUEUE_INFO_FLAGS": 4,
    "QUEUE_INFO_REFERENCE_COUNT": 4,
}
_SPELT_APART = "il", "name", "native", "devices", "global_size", "arguments", "info"
_FREED = ("usm_free", "pointer"), ("enqueue_usm_free_exp", "start")
_SYNC_POINT = "ur_exp_command_buffer_sync_point_t"


class UrCalls:
    def __init__(self, listing: Listing, forms: Mapping[str, Form]) -> None:
        self.launches = Launches(listing, forms)
        self.devices = 0
        """How many of them the program uses."""
        self.may_fail = False
        """Whether a fault is being injected, which another adapter may meet in another call."""
        self._listing = listing
        self._forms = forms
        self._numbers: dict[Device, int] = {}
        self._points: dict[Handle, list[tuple[Handle, int]]] = {}
        self._pools_of_devices: dict[Handle, dict[str, str]] = {}

    def write(self, function: Function, given: Mapping[str, Any], outcome: Any) -> None:
        """`outcome` is what the correct adapter returned or raised."""
        method, listing = function.method, self._listing
        if method in _WITH_NO_FORM:
            raise no_form(function.name)
        if method == "device_get":
            self._numbers = {device: number for number, device in enumerate(outcome)}
            return
        if method.startswith("kernel_set_arg"):
            self.launches.set_argument(*given.values())
            return
        failure, result = (outcome, None) if isinstance(outcome, UrError) else (None, outcome)
        name, own = self._own_arguments(function, given, result)
        arguments = self._usual_arguments(function, given) | own
        arguments |= self._outputs(function, given, result)
        name = next((each for each in (name, *function.also) if each in self._forms), "")
        if not name:
            raise no_form(f"{function.name}, which that release lacks,")
        listed = (arguments.get(each, _nothing(each)) for each in self._forms[name])
        call = f"{name}({', '.join(listed)})"
        if self.may_fail or failure:
            listing.write(f"{'TRY' if self.may_fail else 'REFUSED'}({call});")
        elif "pPropValue" in arguments or "pResult" in arguments:
            self._write_query(call, given.get("info"), result)
        else:
            listing.write(f"CHECK({call});")

    def spell(self, value: Any) -> str:
        match value:
            case None:
                return "NULL"
            case bool():
                return str(value).lower()
            case Flag():
                return " | ".join(_constant(each) for each in value) or "0"
            case Enum():
                return _constant(value)
            case int():
                return str(value)
            case Pointer():
                return self._listing.address_of(value)
            case Device():
                self.devices = max(self.devices, self._numbers[value] + 1)
                return f"device[{self._numbers[value]}]"
        return self._listing.name_of(value)

    def _usual_arguments(self, function: Function, given: Mapping[str, Any]) -> dict[str, str]:
        arguments: dict[str, str] = {}
        for name, _, c_names in function.parameters:
            value = given.get(name)
            if name in _SPELT_APART or c_names in ((), ("phEvent",)):
                continue
            if name == "pattern":
                arguments |= {"pPattern": literal(bytes(value or b""))}
                text = str(len(value or b""))
            elif c_names == ("phEventWaitList",):
                count = str(len(value or ()))
                arguments |= {"numEventsInWaitList": count, "numEvents": count}
                text = self._array("ur_event_handle_t", value)
            elif isinstance(value, tuple | list):
                shape = "region" if name == "region" else "offset"
                text = f"(ur_rect_{shape}_t){{{', '.join(map(str, value))}}}"
            elif c_names == ("mapFlags",):
                text = self.spell(MapFlag(value or 0))
            elif function.role is Role.RELEASE or (function.method, name) in _FREED:
                text = self._listing.release(value)
            else:
                text = self.spell(value)
            arguments |= dict.fromkeys(c_names, text)
        if function.role is Role.RETAIN:
            self._listing.retain(next(iter(given.values())))
        if after := given.get("after"):
            points = [(given["commands"], each) for each in after]
            arguments["numSyncPointsInWaitList"] = str(len(points))
            arguments["pSyncPointWaitList"] = self._array(_SYNC_POINT, points)
        return arguments

    def _own_arguments(
        self, function: Function, given: Mapping[str, Any], result: Any
    ) -> tuple[str, dict[str, str]]:
        """Return the C function, and what the declaration does not tell."""
        name, spell, own = function.name, self.spell, {}
        if "global_size" in given:
            return self.launches.launch(given)
        if "info" in given:
            size = _ANSWER_BYTES.get(_constant(given["info"]).removeprefix("UR_"), 8)
            own = {"propName": spell(given["info"]), "propSize": str(size), "pPropValue": "&answer"}
        if given.get("align"):
            own["pUSMDesc"] = _structure("usm_desc", align=given["align"])
        if "native" in given:
            owned = given["properties"] or NativeProperties()
            handle = f"(ur_native_handle_t){spell(given['native'])}"
            own = {"hNativeEvent": handle, "hNativeQueue": handle}
        match function.method:
            case "context_create":
                own["DeviceCount"] = str(len(given["devices"]))
                own["phDevices"] = self._array("ur_device_handle_t", given["devices"])
            case "queue_create":
                members = {"flags": spell(QueueFlag(given["flags"]))}
                if (index := given["compute_index"]) is not None:
                    members["pNext"] = _structure("queue_index_properties", computeIndex=index)
                own["pProperties"] = _structure("queue_properties", **members)
            case "mem_buffer_create":
                own["flags"] = spell(MemFlag(given["flags"]))
                if given["host"] is not None:
                    own["pProperties"] = _structure("buffer_properties", pHost=spell(given["host"]))
            case "mem_buffer_partition":
                region = _structure("buffer_region", origin=given["origin"], size=given["size"])
                own = {"flags": spell(MemFlag(given["flags"])), "pRegion": region}
                own["bufferCreateType"] = "UR_BUFFER_CREATE_TYPE_REGION"
            case "usm_pool_create":
                own["pPoolDesc"] = _structure("usm_pool_desc")
                if given["device"]:
                    name, own["hDevice"] = "urUSMPoolCreateExp", spell(given["device"])
                    self._pools_of_devices[result] = own | {"hContext": spell(given["context"])}
            case "usm_pool_release" if given["pool"] in self._pools_of_devices:
                if not given["pool"].held:
                    name, own = "urUSMPoolDestroyExp", self._pools_of_devices[given["pool"]]
            case "command_buffer_create_exp":
                own["pCommandBufferDesc"] = _structure(
                    "exp_command_buffer_desc",
                    isUpdatable=spell(bool(given["updatable"])),
                    isInOrder=spell(bool(given["in_order"])),
                    enableProfiling=spell(bool(given["profiling"])),
                )
            case "command_buffer_finalize_exp":
                for point in self._points.pop(given["commands"], ()):
                    self._listing.release(point)
            case "event_create_exp":
                own["pEventDesc"] = _structure("exp_event_desc", flags=int(given["profiling"]))
            case "enqueue_events_wait_with_barrier" if given["signal"]:
                name, own["phEvent"] = f"{name}Ext", f"&{spell(given['signal'])}"
            case "enqueue_usm_prefetch" | "command_buffer_append_usm_prefetch_exp":
                own["flags"] = str(TO_DEVICE if given["to_device"] else TO_HOST)
            case "enqueue_usm_advise" | "command_buffer_append_usm_advise_exp":
                own["advice"] = str(int(given["advice"]))
            case "enqueue_host_task_exp":
                own["pfnHostTask"] = spell(given["function"])
            case "program_create_with_il":
                own = self.launches.create_program(result, given["il"])
            case "kernel_create":
                own = self.launches.create_kernel(result, given["program"], given["name"])
            case "graph_is_empty_exp" | "queue_is_graph_capture_enabled_exp":
                own["pResult"] = "(bool *)&answer"
            case "event_create_with_native_handle" if given["properties"]:
                members = {"isNativeHandleOwned": spell(owned.owned)}
                own["pProperties"] = _structure("event_native_properties", **members)
            case "queue_create_with_native_handle":
                is_immediate = int(isinstance(given["native"], ZeCommandList))
                kind = _structure("queue_native_desc", pNativeData=f"&(int32_t){{{is_immediate}}}")
                flags = spell(QueueFlag(given["flags"]))
                own["pProperties"] = _structure(
                    "queue_native_properties",
                    pNext=_structure("queue_properties", pNext=kind, flags=flags),
                    isNativeHandleOwned=spell(owned.owned),
                )
            case "queue_get_native_handle":
                own["pDesc"] = _structure("queue_native_desc", pNativeData="&(int32_t){0}")
        return name, own

    def _outputs(self, function: Function, given: Mapping[str, Any], result: Any) -> dict[str, str]:
        declare, method, outputs = self._listing.declare, function.method, {}
        value, made = result if type(result) is tuple else (result, result)
        if function.makes and given.get("event", True) is not False:
            kind = function.makes.kind
            name = declare(made, kind, f"ur_{_C_TYPES.get(kind, kind)}_handle_t")
            outputs = dict.fromkeys(function.output, f"&{name}")
        if "_alloc" in method or method == "enqueue_mem_buffer_map":
            name = declare(value, "memory", "void *")
            outputs |= {"ppMem": f"&{name}", "ppRetMap": f"&{name}"}
        elif given.get("sync_point"):
            self._points.setdefault(given["commands"], []).append(
                point := (given["commands"], result)
            )
            outputs["pSyncPoint"] = f"&{declare(point, 'point', _SYNC_POINT)}"
        elif method.endswith("_get_native_handle"):
            noun = method.partition("_")[0].title()
            name = declare(result, "native", "void *")
            outputs[f"phNative{noun}"] = f"(ur_native_handle_t *)&{name}"
        return outputs

    def _write_query(self, call: str, info: object, result: Any) -> None:
        """An answer that goes by timing is waited for, or else not judged."""
        listing, asked = self._listing, f"ASK({call})"
        if info is EventInfo.COMMAND_EXECUTION_STATUS or info is QueueInfo.EMPTY:
            if result is not EventStatus.COMPLETE and result is not True:
                listing.write(f"CHECK({call});")
                return
            statements = listing.current.statements
            while statements and statements[-1].startswith((f"CHECK({call})", "pause_for(")):
                statements.pop()
            listing.write(f"POLL({asked} == {self.spell(result)});")
        elif isinstance(result, Enum | bool):
            listing.write(f"EXPECT({asked} == {self.spell(result)});")
        elif result is None or isinstance(result, Device) or getattr(result, "held", False):
            listing.write(f"EXPECT({asked} == (uintptr_t){self.spell(result)});")
        else:
            listing.write(f"CHECK({call});")

    def _array(self, c_type: str, values: Any) -> str:
        if not values:
            return "NULL"
        if len(values) == 1:
            return f"&{self.spell(values[0])}"
        return f"({c_type}[]){{{', '.join(map(self.spell, values))}}}"


def _constant(member: Enum) -> str:
    return f"UR_{_PREFIXES[type(member)]}_{member.name}"


def _structure(name: str, **members: object) -> str:
    listed = "".join(f", .{member} = {value}" for member, value in members.items())
    return f"&(ur_{name}_t){{.stype = UR_STRUCTURE_TYPE_{name.upper()}{listed}}}"


def _nothing(parameter: str) -> str:
    is_a_number = parameter[0] not in "ph" and parameter != "launchPropList"
    return "0" if is_a_number else "NULL"
