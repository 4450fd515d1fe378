"""Times the kernels of kernels.cl, and those that pyopencl, CLBlast and clFFT make. Prints seconds by name, as JSON.

Usage: kernel_times.py ITEMS [NAME]...  $KERNELS may name a SPIR-V module to take the place of kernels.cl.
"""

import ctypes
import itertools
import json
import math
import os
import sys
from pathlib import Path

import numpy
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.reduction
import pyopencl.scan
from timing import seconds_of

ITEMS = int(sys.argv[1])
SIDE = math.isqrt(ITEMS)
CONTEXT = cl.create_some_context(interactive=False)
QUEUE = cl.CommandQueue(CONTEXT)
IS_SIMULATED = QUEUE.device.name == "Oclgrind Simulator"
QUEUES = ctypes.pointer(ctypes.c_void_p(QUEUE.int_ptr))
KERNELS = Path(os.environ.get("KERNELS", Path(__file__).with_name("kernels.cl")))
PROGRAM = cl.Program(CONTEXT, KERNELS.read_bytes() if KERNELS.suffix == ".spv" else KERNELS.read_text()).build()
DICE = numpy.random.default_rng(1)
REALS, INTEGERS = DICE.random(ITEMS, numpy.float32), DICE.integers(0, ITEMS, ITEMS, numpy.int32)
ROW_MAJOR, AS_IT_IS, TRANSPOSED = 101, 111, 112


def on_device(values, kind=numpy.int32):
    return pyopencl.array.to_device(QUEUE, numpy.asarray(values, kind))


def reals(count=ITEMS):
    return on_device(REALS[:count], numpy.float32)


def integers(count=ITEMS):
    return on_device(INTEGERS[:count])


def own(name, items, *arguments, changes=False):
    kernel, times = cl.Kernel(PROGRAM, name), itertools.count()
    for index, one in enumerate(arguments):
        kernel.set_arg(index, one.data if isinstance(one, pyopencl.array.Array) else one)

    def launch():
        if changes:
            kernel.set_arg(len(arguments), numpy.int32(next(times)))
        cl.enqueue_nd_range_kernel(QUEUE, kernel, (items,), (256,))
    return launch


def c_call(library, name, *arguments):
    def word(one):
        if isinstance(one, pyopencl.array.Array):
            return ctypes.c_void_p(one.data.int_ptr)
        return ctypes.c_float(one) if isinstance(one, float) else ctypes.c_size_t(one) if isinstance(one, int) else one

    function = getattr(ctypes.CDLL(library), name)

    def call():
        assert function(*map(word, arguments)) == 0, name
    return call


def clblast(name, *arguments):
    return c_call("libclblast.so.1", f"CLBlastS{name}", *arguments, QUEUES, None)


def fft():
    def clfft(name, *arguments):
        return c_call("libclFFT.so.2", f"clfft{name}", *arguments)

    plan, length, data = ctypes.c_size_t(), ctypes.c_size_t(1024), [reals(), reals()]
    clfft("Setup", None)()
    clfft("CreateDefaultPlan", ctypes.byref(plan), CONTEXT.int_ptr, 1, ctypes.byref(length))()
    clfft("SetPlanBatchSize", plan, ITEMS // 2048)()
    clfft("SetResultLocation", plan, 2)()
    buffers = [ctypes.pointer(ctypes.c_void_p(one.data.int_ptr)) for one in data]
    transform = clfft("EnqueueTransform", plan, ctypes.c_int(-1), 1, QUEUES, 0, None, None, *buffers, None)
    return lambda: (transform(), data)


def applied(function, *arguments):
    return lambda: function(*arguments)


def matrix_product():
    n = SIDE // 4
    return clblast("gemm", ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n, 1.0, reals(), 0, n, reals(), 0, n, 0.0,
                   reals(), 0, n)


WORKLOADS = {
    "sparse product": lambda: own("sparse_product", ITEMS // 8, on_device(numpy.arange(0, ITEMS + 1, 8)), integers(),
                                  reals(), reals(), reals()),
    "binary search": lambda: own("binary_search", ITEMS // 4, on_device(numpy.arange(ITEMS)), integers(), integers(),
                                 numpy.int32(ITEMS)),
    "scatter": lambda: own("scatter", ITEMS, on_device(DICE.permutation(ITEMS)), reals(), reals()),
    "local scan": lambda: own("local_scan", ITEMS // 2, integers(), integers()),
    "bitonic sort": lambda: own("bitonic_sort", ITEMS, integers(), integers(), cl.LocalMemory(1024)),
    "n-body": lambda: own("n_body", 8 * SIDE, reals(32 * SIDE), reals(32 * SIDE), numpy.int32(8 * SIDE)),
    "hash rounds": lambda: own("hash_rounds", ITEMS, integers(), integers()),
    "changing scalar": lambda: own("changing_scalar", ITEMS, reals(), reals(), numpy.int32(ITEMS), changes=True),
    "pyopencl scan": lambda: applied(pyopencl.scan.InclusiveScanKernel(CONTEXT, numpy.uint32, "a + b", "0"),
                                     integers().view(numpy.uint32), integers().view(numpy.uint32)),
    "pyopencl sort": lambda: applied(pyopencl.algorithm.RadixSort(CONTEXT, "uint* keys", "keys[i] & 255", ["keys"],
                                                                  key_dtype=numpy.uint8),
                                     integers(ITEMS // 4).view(numpy.uint32)),
    "pyopencl sum": lambda: applied(pyopencl.array.sum, reals()),
    "CLBlast gemm": matrix_product,
    "CLBlast gemv": lambda: clblast("gemv", ROW_MAJOR, AS_IT_IS, SIDE, SIDE, 1.0, reals(), 0, SIDE, reals(), 0, 1, 0.0,
                                    reals(), 0, 1),
    "CLBlast dot": lambda: clblast("dot", ITEMS, reals(1), 0, reals(), 0, 1, reals(), 0, 1),
    "CLBlast transposition": lambda: clblast("omatcopy", ROW_MAJOR, TRANSPOSED, SIDE, SIDE, 1.0, reals(), 0, SIDE,
                                             reals(), 0, SIDE),
    "clFFT": fft,
}


def main():
    times = {}
    for name in sys.argv[2:] or WORKLOADS:
        work = WORKLOADS[name]()
        # These rounds have the builds, also those that come only once a scalar has changed often.
        seconds_of(work, QUEUE.finish, 1 if IS_SIMULATED else 100 if name == "changing scalar" else 3, 0)
        times[name] = seconds_of(work, QUEUE.finish, 1 if IS_SIMULATED else 3, 0.2)
    print(json.dumps(times))


if __name__ == "__main__":
    main()
