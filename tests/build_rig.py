"""Someone's own build of UR: a copy of a release, with faults of our own and a header."""

import os
import shutil
import subprocess
from pathlib import Path

from adapter.intel.installation import install
from adapter.intel.interface import FORMS
from adapter.intel.releases import Release

SOURCE = Path(__file__).parent / "intel/faulty_adapter.c"
LOADER = b"""
const char intels_has[] = "UR_LAYER_TRACING";
int flush(void *), urQueueFlush(void *queue);
int urQueueFlush(void *queue) { return flush(queue); }
"""
STRUCTURE = """
typedef struct ur_queue_properties_t {
  ur_structure_type_t stype; ///< a comment; with (all) kinds, of marks
  void *pNext;
  ur_queue_flags_t flags;
} ur_queue_properties_t;
enum { UR_QUEUE_FLAG_DISCARD_EVENTS = UR_BIT(4), UR_STRUCTURE_TYPE_QUEUE_PROPERTIES = 14 };
"""


def header(series="2026.2"):
    declarations = (
        f"ur_result_t UR_APICALL {name}(\n"
        + ",\n".join(f"    /* [in] (a, b) */ void *{parameter}" for parameter in form)
        + ");"
        for name, form in FORMS[series].items()
    )
    return "\n".join(declarations) + STRUCTURE


def make_build(folder, *options, of_the_adapter=()):
    release, libraries = install(Release("2026.2.1")), folder / "lib"
    libraries.mkdir()
    for library in release.libraries.glob("lib*"):
        if not library.name.startswith("libur_loader"):
            (libraries / library.name).symlink_to(library)
    compile = "cc", "-g", "-shared", "-fPIC", *options
    faults, loader = libraries / "libur_adapter_faults.so", libraries / "libur_loader.so.0"
    (sources := folder / "source/adapters").mkdir(parents=True)
    subprocess.run(
        [*compile, *of_the_adapter, shutil.copy(SOURCE, sources), "-o", faults], check=True
    )
    # Intel's loader has the same name as this one, so a stub makes it needed by its path.
    stub, empty = folder / "stub.so", ("-xc", os.devnull)
    subprocess.run([*compile, f"-Wl,-soname,{release.loader}", *empty, "-o", stub], check=True)
    both = "-Wl,--no-as-needed", faults, stub, f"-Wl,-rpath,{release.libraries}"
    subprocess.run([*compile, *both, "-xc", "-", "-o", loader], input=LOADER, check=True)
    (folder / "include").mkdir()
    (folder / "include/ur_api.h").write_text(header())
    return folder


def line_of(fault):
    return 1 + SOURCE.read_text().partition(f"/* {fault} */")[0].count("\n")
