"""Times some of OpenCV's functions on its OpenCL device. Prints seconds by name, as JSON.

Usage: opencv_times.py PIXELS [NAME]...
"""

import json
import math
import os
import sys

from timing import seconds_of

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":CPU|GPU:")
os.environ["OPENCV_OPENCL_CACHE_ENABLE"] = "0"

import cv2  # noqa: E402
import numpy  # noqa: E402

# Like most images, these leave a part of the buffers from OpenCV's pool unused.
HEIGHT = math.isqrt(int(sys.argv[1])) // 40 * 30
WIDTH = HEIGHT // 9 * 16
DICE = numpy.random.default_rng(1)
GREY, COLOUR, TABLE = (cv2.UMat(DICE.integers(0, 256, shape, numpy.uint8))
                       for shape in ((HEIGHT, WIDTH), (HEIGHT, WIDTH, 3), (1, 256)))
TURN = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 20, 1)
FUNCTIONS = {
    "LUT": lambda: cv2.LUT(GREY, TABLE),
    "Sobel": lambda: cv2.Sobel(GREY, cv2.CV_16S, 1, 0),
    "add": lambda: cv2.add(GREY, GREY),
    "cvtColor": lambda: cv2.cvtColor(COLOUR, cv2.COLOR_BGR2GRAY),
    "threshold": lambda: cv2.threshold(GREY, 99, 255, cv2.THRESH_BINARY),
    "resize": lambda: cv2.resize(COLOUR, (WIDTH * 2 // 3, HEIGHT * 2 // 3)),
    "transpose": lambda: cv2.transpose(GREY),
    "GaussianBlur": lambda: cv2.GaussianBlur(GREY, (5, 5), 1),
    "medianBlur": lambda: cv2.medianBlur(GREY, 3),
    "erode": lambda: cv2.erode(GREY, numpy.ones((3, 3), numpy.uint8)),
    "warpAffine": lambda: cv2.warpAffine(GREY, TURN, (WIDTH, HEIGHT)),
    "equalizeHist": lambda: cv2.equalizeHist(GREY),
    "pyrDown": lambda: cv2.pyrDown(GREY),
    "sumElems": lambda: cv2.sumElems(COLOUR),
}


def main():
    assert cv2.ocl.useOpenCL()
    times = {}
    for name in sys.argv[2:] or FUNCTIONS:
        # OpenCV reuses a result's buffer only once its launch has ended.
        def work():
            FUNCTIONS[name]()
            cv2.ocl.finish()

        seconds_of(work, cv2.ocl.finish, 3, 0)
        times[name] = seconds_of(work, cv2.ocl.finish, 3, 0.2)
    print(json.dumps(times))


if __name__ == "__main__":
    main()
