"""Tests of `watch` on Linux, unchanged, on Windows builds of the examples and through both ways of attaching."""

import re

import pytest
import test_bounds
import test_capture
import test_host_checks
import test_kernel_checks
import test_no_harm
import test_trust
import test_watch
from wine_machine import Wine, WineWithLayers

pytest_plugins = ["wine_machine"]

TESTS = {
    test_watch: """a_silent_overrun_is_named_to_the_launch_and_the_byte the_late_overrun_that_kills_the_context
        the_one_byte_buffer_is_the_suspect the_unchecked_loop sync_names_exactly_one_launch mixed_platforms
        the_counter_wrap misuse a_program_that_stops_at_a_refused_call_learns_why hangs""",
    test_host_checks: """each_fault_gets_its_cause_and_its_fixed_form_none a_finding_gives_both_calls
        a_refused_call_names_its_rule""",
    test_bounds: "a_finding_says_all_of_it the_one_byte_buffer_gives_both_lines_and_the_program_lives",
    test_kernel_checks: """each_faulty_kernel_gives_its_lines correct_kernels_give_no_finding_and_the_same_results
        a_finding_says_why""",
    test_no_harm: "much_of_opencl",
    test_trust: "a_correct_program_prints_what_it_prints_bare",
    test_capture: "each_kind_of_launch_comes_back_byte_for_byte",
}
globals().update({f"test_{name}": getattr(module, f"test_{name}")
                  for module, names in TESTS.items() for name in names.split()})

LEFT_OUT = {
    r"rusticl": "one real driver is enough behind Wine",
    r"(races|uninitialised|look-alikes)\.cl|layer-pocl-barriers": "it takes long, and tests only portable code",
    r"names_its_rule\[layer": "the other way of attaching covers it",
    r"-fork-": "Windows has no fork",
    r"rocm-134|pocl-139|loop.*(overrun|null).*pocl|failed-create": "Wine hides a crash in the host's driver",
    r"byte\[\w+-(svm|linked)|names_its_rule.*(pipe|native-kernel)": "Wine's OpenCL.dll lacks the functions",
    r"crash-in-extension": "Wine's OpenCL.dll gives out no function of that extension",
    r"byte\[\w+-includes": "Wine does not tell the host's driver of a new working folder",
    r"small-heap-array|one-element": "their sentences differ, so watch_under_wine.py has them",
}


@pytest.fixture(params=[Wine, WineWithLayers], ids=["imports", "layer"])
def machine(request):
    for pattern, reason in LEFT_OUT.items():
        if re.search(pattern, request.node.name):
            pytest.skip(reason)
    wine = request.getfixturevalue("wine")
    return lambda *drivers: wine(*drivers, kind=request.param)
