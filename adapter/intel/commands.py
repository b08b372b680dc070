"""Each command as a function of UR and its arguments, less the queue and the events."""

from functools import cache

from adapter.api import commands as c
from adapter.intel import interface
from adapter.intel.launches import describe_launch
from adapter.intel.library import Library, block

Description = tuple[str, dict[str, object]]
_lasting = cache(block)


def describe_enqueue(ur: Library, command: c.Command) -> Description:
    match command:
        case c.Launch():
            return describe_launch(ur, command, recorded=False)
        case c.RunCommandBuffer(commands):
            function = "urEnqueueCommandBufferExp"
            older = "urCommandBufferEnqueueExp"
            return function if ur.has(function) else older, {"hCommandBuffer": commands}
    name, arguments = _describe(ur, command)
    return f"urEnqueue{name}", arguments


def describe_recording(ur: Library, command: c.Command) -> Description:
    if isinstance(command, c.Launch):
        return describe_launch(ur, command, recorded=True)
    name, arguments = _describe(ur, command)
    renamed = {"pMem": "pMemory", "hBufferSrc": "hSrcMem", "hBufferDst": "hDstMem"}
    arguments = {renamed.get(key, key): value for key, value in arguments.items()}
    return f"urCommandBufferAppend{name}Exp", arguments


def _describe(ur: Library, command: c.Command) -> Description:
    match command:
        case c.Fill(c.InBuffer(buffer, offset), pattern, size):
            return _named("MemBufferFill", pattern, hBuffer=buffer, offset=offset, size=size)
        case c.Fill(start, pattern, size):
            return _named("USMFill", pattern, pMem=start, size=size)
        case c.FillRows(start, pitch, pattern, width, height):
            return _named("USMFill2D", pattern, pMem=start, pitch=pitch, width=width, height=height)
        case c.Copy(c.InBuffer(to, to_offset), c.InBuffer(source, offset), size):
            ends = {"hBufferSrc": source, "hBufferDst": to}
            return "MemBufferCopy", ends | {
                "srcOffset": offset,
                "dstOffset": to_offset,
                "size": size,
            }
        case c.Copy(c.InBuffer(buffer, offset), start, size):
            return _named("MemBufferWrite", hBuffer=buffer, offset=offset, size=size, pSrc=start)
        case c.Copy(start, c.InBuffer(buffer, offset), size):
            return _named("MemBufferRead", hBuffer=buffer, offset=offset, size=size, pDst=start)
        case c.Copy(destination, start, size):
            return _named("USMMemcpy", pDst=destination, pSrc=start, size=size)
        case c.CopyBox(to, source, region):
            return _describe_box(to, source, region)
        case c.CopyRows(destination, to_pitch, start, pitch, width, height):
            rows = {"dstPitch": to_pitch, "srcPitch": pitch, "width": width, "height": height}
            return "USMMemcpy2D", {"pDst": destination, "pSrc": start, **rows}
        case c.Prefetch(start, size, to_device):
            flags = interface.TO_DEVICE if to_device else interface.TO_HOST
            return _named("USMPrefetch", pMem=start, size=size, flags=flags)
        case c.Advise(start, size, advice):
            return _named("USMAdvise", pMem=start, size=size, advice=advice)
        case c.Map(c.InBuffer(buffer, offset), size, access):
            return _named("MemBufferMap", hBuffer=buffer, mapFlags=access, offset=offset, size=size)
        case c.Unmap(buffer, mapped):
            return _named("MemUnmap", hMem=buffer, pMappedPtr=mapped)
        case c.Allocate(memory_type, size, pool):
            return _named(f"USM{memory_type.name.title()}AllocExp", size=size, pPool=pool)
        case c.Free(start, pool):
            return _named("USMFreeExp", pMem=start, pPool=pool)
        case c.Timestamp():
            return _named("TimestampRecordingExp")
        case c.HostTask(function):
            return _named("HostTaskExp", pfnHostTask=ur.callback(function))
        case c.RunGraph(graph):
            return _named("GraphExp", hGraph=graph)
    raise TypeError(f"{command} is no command of UR")


def _describe_box(to: c.Box, source: c.Box, region: c.Triple) -> Description:
    ends: dict[str, object]
    match to.place, source.place:
        case c.InBuffer(written), c.InBuffer(read):
            name, ends = "Copy", {"hBufferDst": written, "hBufferSrc": read}
            boxes = {"dst": to, "src": source}
        case c.InBuffer(written), start:
            name, ends = "Write", {"hBuffer": written, "pSrc": start}
            boxes = {"buffer": to, "host": source}
        case start, c.InBuffer(read):
            name, ends = "Read", {"hBuffer": read, "pDst": start}
            boxes = {"buffer": source, "host": to}
    for side, (_, *layout) in boxes.items():
        names = f"{side}Origin", f"{side}RowPitch", f"{side}SlicePitch"
        ends |= zip(names, layout, strict=True)
    return f"MemBuffer{name}Rect", ends | {"region": region}


def _named(name: str, pattern: bytes = b"", **arguments: object) -> Description:
    # The adapters have the device copy from a pattern that is no power of two, v2 after the call.
    given = pattern if len(pattern).bit_count() <= 1 else _lasting(pattern)
    return name, {"pPattern": given, "patternSize": len(pattern), **arguments}
