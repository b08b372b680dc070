"""Copies through ctypes, which releases the GIL. It runs on any CPython from 3.9."""

import atexit
import ctypes
import importlib
import os
import signal
import sys
import threading
from ctypes import byref, c_size_t, c_uint32, c_void_p

ze = ctypes.CDLL("libze_loader.so.1")
driver, device, context, commands, source, target = (c_void_p() for _ in range(6))


def description(kind, *words):
    return (c_uint32 * 12)(kind, 0, 0, 0, *words)


ze.zeInit(0)
ze.zeDriverGet(byref(c_uint32(1)), byref(driver))
ze.zeDeviceGet(driver, byref(c_uint32(1)), byref(device))
ze.zeContextCreate(driver, description(0xD), byref(context))
ze.zeCommandListCreateImmediate(context, device, description(0xE, 0, 0, 2, 1), byref(commands))
for block in source, target:
    ze.zeMemAllocDevice(context, description(0x15), c_size_t(4096), None, device, byref(block))


def here():
    return sys._getframe(1).f_lineno


def end():
    ze.zeCommandListDestroy(commands)
    ze.zeMemFree(context, source), ze.zeMemFree(context, target)
    ze.zeContextDestroy(context)


def load(name, folder, text):
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, f"{name}.py"), "w") as file:
        file.write(text)
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    return importlib.import_module(name)


LIBRARY = """def copy(size, depth=0):
    return copy(size, depth - 1) if depth else append(*arguments, size, None, 0, None)
"""
packages = os.path.join(sys.argv[1], "site-packages")
library = load("library", packages, LIBRARY)
library.append, library.arguments = ze.zeCommandListAppendMemoryCopy, (commands, target, source)
copy = library.copy
atexit.register(end)


def in_a_function():
    copy(here())


def in_a_generator():
    yield copy(here())


class Finalized:
    def __del__(self):
        copy(here())


copy(here())
copy(here())
for _ in range(20):  # Python specializes the code of a loop.
    in_a_function()
next(in_a_generator())
[copy(here()) for _ in "a"]
copy(here(), depth=500)
Finalized()
signal.signal(signal.SIGUSR1, lambda *_: copy(here()))
signal.raise_signal(signal.SIGUSR1)
for work in lambda: copy(here()), in_a_function:
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
load("test_installed", packages, "import library\nlibrary.copy(2)\n")
for letters in "é", "日本", "\N{SNAKE}", "\udce9":
    load(f"mine{ord(letters[0])}", f"{sys.argv[1]}/{letters}", "import library\nlibrary.copy(2)\n")
atexit.register(lambda: copy(here()))
atexit.register(copy, 4000)
