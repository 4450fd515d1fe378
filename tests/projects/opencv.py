"""Runs some of OpenCV's functions on its OpenCL device, and prints a hash of each result."""

import hashlib
import os

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":CPU:")
os.environ.setdefault("OPENCV_OPENCL_CACHE_ENABLE", "0")

import cv2  # noqa: E402
import numpy  # noqa: E402

dice = numpy.random.default_rng(1)
grey = cv2.UMat(dice.integers(0, 256, (67, 101), numpy.uint8))
colour = cv2.UMat(dice.integers(0, 256, (67, 101, 3), numpy.uint8))
square = cv2.UMat(dice.random((32, 32), numpy.float32))
turn = cv2.getRotationMatrix2D((50, 33), 20, 1)
FUNCTIONS = {
    "minMaxLoc": lambda: cv2.minMaxLoc(grey)[:2],
    "sumElems": lambda: cv2.sumElems(colour),
    "add": lambda: cv2.add(grey, grey),
    "cvtColor": lambda: cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY),
    "threshold": lambda: cv2.threshold(grey, 99, 255, cv2.THRESH_BINARY)[1],
    "resize": lambda: cv2.resize(colour, (45, 31)),
    "transpose": lambda: cv2.transpose(grey),
    "GaussianBlur": lambda: cv2.GaussianBlur(grey, (5, 5), 1),
    "medianBlur": lambda: cv2.medianBlur(grey, 3),
    "erode": lambda: cv2.erode(grey, numpy.ones((3, 3), numpy.uint8)),
    "warpAffine": lambda: cv2.warpAffine(grey, turn, (101, 67)),
    "equalizeHist": lambda: cv2.equalizeHist(grey),
    "pyrDown": lambda: cv2.pyrDown(grey),
    "gemm": lambda: cv2.gemm(square, square, 1, square, 0),
}
assert cv2.ocl.useOpenCL()
for name, function in FUNCTIONS.items():
    result = function()
    data = result.get().tobytes() if isinstance(result, cv2.UMat) else repr(result).encode()
    print("RESULT", name, hashlib.sha256(data).hexdigest()[:16], flush=True)
