"""The installed PoCL, less the built-in functions that nothing in this tree names.

Before it compiles anything, a process parses 14,000 declarations and loads 23,000 functions, which
takes longer than the compiling. PoCL finds both from where its library was loaded, so links to that
library, beside short copies of the two files, give the same machine code in half the time.

Usage: lean_pocl.py FOLDER    makes FOLDER/vendors for OCL_ICD_VENDORS, given Debian's PoCL 3.1
"""

import ctypes
import os
import re
import shutil
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENDORS = Path("/etc/OpenCL/vendors")
LIBRARY = Path("lib/x86_64-linux-gnu/libpocl.so.2.10.0")
DATA = Path("share/pocl")
HEADER = DATA / "include/opencl-c.h"
DECLARATION = re.compile(r"^\w[\w *]*\b__ovld\b[\w *]*?(\w+) ?\([^()\n]*\);\n", re.MULTILINE)
INTERNAL_LINKAGE = 8  # of LLVMLinkage
SPIR_CONVENTION = 75  # of LLVMCallConv; such functions are wrappers, for programs given as SPIR


def stem(name):
    """Without a vector's width, which macros paste on."""
    return name.rstrip("0123456789")


def named_builtins(header):
    folders = ["cl_kernels", "core", "docs", "pipelines", "plugins", "tests", "tools/new"]
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    sources = [path for path in paths if path.suffix in {".c", ".cl", ".h", ".ini", ".md", ".py"}]
    words = {stem(word) for path in sources for word in re.findall(r"\w+", path.read_text())}
    builtins = {stem(name) for name in re.findall(r"(\w+) ?\(", header)}
    return {name for name in builtins if name in words or name.startswith("get_")}


def is_needed(symbol, builtins):
    """PoCL itself looks for printf, and adds calls to the functions that bear its name."""
    if mangled := re.match(r"_Z(\d+)(.*)", symbol):
        symbol = mangled[2][: int(mangled[1])]
    return stem(symbol.removeprefix("_cl_")) in builtins or "_pocl_" in symbol or symbol == "printf"


def shorten_bitcode(source, target, builtins):
    """With the LLVM that PoCL is linked to, whose command-line tools may not be installed."""
    pocl = ctypes.CDLL("/usr" / LIBRARY)

    def llvm(name, *arguments, returns=c_void_p):
        function = getattr(pocl, f"LLVM{name}")
        function.restype = returns
        result = function(*arguments)
        return c_void_p(result) if returns is c_void_p else result

    def attempt(name, *arguments):
        if llvm(name, *arguments, returns=c_int):
            sys.exit(f"{source}: LLVM{name} failed")

    content, module = c_void_p(), c_void_p()
    attempt(
        "CreateMemoryBufferWithContentsOfFile", bytes(source), byref(content), byref(c_char_p())
    )
    attempt("ParseBitcode2", content, byref(module))
    function = llvm("GetFirstFunction", module)
    while function:
        name = llvm("GetValueName2", function, byref(c_size_t()), returns=c_char_p).decode()
        is_wrapper = llvm("GetFunctionCallConv", function, returns=c_int) == SPIR_CONVENTION
        if llvm("GetFirstBasicBlock", function) and (is_wrapper or not is_needed(name, builtins)):
            llvm("SetLinkage", function, INTERNAL_LINKAGE)
        function = llvm("GetNextFunction", function)
    if llvm("RunPasses", module, b"globaldce", None, llvm("CreatePassBuilderOptions")):
        sys.exit(f"{source}: LLVMRunPasses failed")
    target.unlink()
    attempt("WriteBitcodeToFile", module, bytes(target))


def make(folder, header, builtins):
    shutil.copytree("/usr" / DATA, folder / DATA, copy_function=os.symlink)
    (folder / HEADER).unlink()
    short = DECLARATION.sub(lambda line: line[0] if stem(line[1]) in builtins else "", header)
    (folder / HEADER).write_text(short)

    # There is one for each generation of x86. An older one stays whole, and is merely slow.
    generation = "avx512" if "avx512f" in Path("/proc/cpuinfo").read_text() else "avx2"
    bitcode = DATA / f"kernel-x86_64-pc-linux-gnu-{generation}.bc"
    shorten_bitcode("/usr" / bitcode, folder / bitcode, builtins)

    (folder / LIBRARY.parent).mkdir(parents=True)
    for path in (LIBRARY, LIBRARY.with_name("pocl")):
        (folder / path).symlink_to("/usr" / path)
    shutil.copytree(VENDORS, folder / "vendors")
    (folder / "vendors/pocl.icd").write_text(f"{folder / LIBRARY}\n")


def main(folder):
    drivers = {path.name: path.read_text().strip() for path in sorted(VENDORS.glob("*.icd"))}
    if drivers.get("pocl.icd") != LIBRARY.name or not ("/usr" / LIBRARY).exists():
        shutil.rmtree(folder, ignore_errors=True)
        return
    header = ("/usr" / HEADER).read_text()
    builtins = named_builtins(header)
    times = [path.stat().st_mtime for path in ("/usr" / LIBRARY, Path(__file__))]
    stamp, inputs = folder / "inputs", str([folder, drivers, times, sorted(builtins)])
    if not stamp.exists() or stamp.read_text() != inputs:
        shutil.rmtree(folder, ignore_errors=True)
        make(folder, header, builtins)
        stamp.write_text(inputs)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
