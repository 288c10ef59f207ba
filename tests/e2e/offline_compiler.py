"""Stands in for a vendor's offline compiler, by way of PoCL.

Usage: offline_compiler.py FOLDER    builds NAME.bin for each NAME.cl that lacks it
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

CPU, BINARY_SIZES, BINARIES = 2, 0x1165, 0x1166


def main(folder):
    cl = ctypes.CDLL("libOpenCL.so.1")
    cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = c_void_p
    platform, device = c_void_p(), c_void_p()
    assert cl.clGetPlatformIDs(1, byref(platform), None) == 0
    assert cl.clGetDeviceIDs(platform, c_uint64(CPU), 1, byref(device), None) == 0
    context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
    for path in sorted(folder.glob("*.cl")):
        if path.with_suffix(".bin").exists():
            continue
        source, size = c_char_p(path.read_bytes()), c_size_t()
        program = c_void_p(cl.clCreateProgramWithSource(context, 1, byref(source), None, None))
        assert (
            cl.clBuildProgram(
                program, 1, byref(device), b"-cl-std=CL1.2 -w -DNVIDIA_ARCHITECTURE=0", None, None
            )
            == 0
        )
        assert cl.clGetProgramInfo(program, BINARY_SIZES, c_size_t(8), byref(size), None) == 0
        binary = ctypes.create_string_buffer(size.value)
        place = c_void_p(ctypes.addressof(binary))
        assert cl.clGetProgramInfo(program, BINARIES, c_size_t(8), byref(place), None) == 0
        path.with_suffix(".bin").write_bytes(binary.raw)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
