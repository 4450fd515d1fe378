"""`watch --numbers`, and the checks of asynchronous copies and of atomic scopes."""

import random

import pytest
from conftest import DRIVERS, REAL, cause, example
from test_kernel_checks import command, found_lines, marked_lines, unchecked

PARAMETERS = "global int* a, global int* b, constant int* c, local int* l, global int* z, int bad"


def one_kernel(here, body, options=""):
    (here.folder / "k.cl").write_text(f"kernel void groups_k({PARAMETERS}) {{\n{body}\n}}\n")
    return [example("run_kernels"), 0, options, "k.cl"]


@pytest.mark.parametrize("driver", DRIVERS)
def test_each_invalid_operation_gives_its_line_and_no_result_changes(machine, driver):
    here = machine(driver)
    result, output = here.watch(*command("numbers.cl", 1), flags=["--numbers"], status=1)
    assert {finding["cause"] for finding in result["findings"]} == {"kernel-invalid-arithmetic"}
    assert found_lines(result, ["line"]) == marked_lines("numbers.cl") and not unchecked(result)
    findings = {finding["kernel"]: finding for finding in result["findings"]}
    for kernel, words in {"zero_by_zero": "a NaN", "logarithm": "an infinity", "one_lane": "from 3 and 0",
                          "division": "1000 / 0", "negation": "0 - -2147483648",
                          "conversion": "32767.5 to a signed integer of 16 bits"}.items():
        assert words in " ".join(findings[kernel]["evidence"]), kernel
    assert findings["zero_by_zero"]["work_item"] == [7, 0, 0]
    assert "from 0 and 0" in findings["zero_by_zero"]["evidence"][1]
    assert findings["zero_by_zero"]["other_line"] == findings["zero_by_zero"]["line"] + 1
    assert {name for name, one in findings.items() if one["confidence"] != "certain"} == {
        "through_pointer", "through_array", "in_struct", "through_local", "atomic_sum"}
    bare = here.execute(command("numbers.cl", 1)).stdout.splitlines()
    changed = {line.split()[0] for line in output.splitlines() if line not in bare}
    assert changed <= {"division", "remainder_of", "cast", "implicit_conversion"}  # Their results are unspecified.


@pytest.mark.parametrize("driver", DRIVERS[:1])
def test_their_twins_give_no_finding(machine, driver):
    here = machine(driver)
    result, output = here.watch(*command("numbers.cl", 0), flags=["--all", "--numbers"])
    assert not unchecked(result) and output == here.execute(command("numbers.cl", 0)).stdout


def test_all_gives_remarks_that_leave_the_status_alone(machine):
    here = machine(DRIVERS[0])
    run = one_kernel(here, "b[get_global_id(0)] = 0x7FFFFFF0 + a[get_global_id(0)];")
    result, _ = here.watch(*run, flags=["--all", "--require-checked"])
    assert not result["findings"] and "kernel-invalid-arithmetic at k.cl:2" in result["remarks"][0]
    (here.folder / "known").write_text("kernel-invalid-arithmetic:groups_k\n")
    assert "remarks" not in here.watch(*run, flags=["--all", "--suppress", "known"])[0]


def test_arithmetic_that_cannot_be_checked_is_said_to_be(machine):
    here = machine(DRIVERS[0])
    run = one_kernel(here, "b[get_global_id(0)] += 0.5f;")
    assert unchecked(here.watch(*run, flags=["--numbers", "--require-checked"], status=3)[0])
    result, _ = here.watch(*run, flags=["--all", "--require-checked"])
    assert "Some arithmetic could not be checked." in result["not_covered"]
    assert "arithmetic" not in result["coverage"]


@pytest.mark.skipif(not REAL["gpu"], reason="it needs NVIDIA's compiler")
@pytest.mark.parametrize("use, is_checked", [("2 * p + 1", True), ("p + x", False), ("(x > 2 ? p : 0) + x", False)])
def test_all_leaves_out_a_product_that_nvidia_may_fuse_with_a_later_sum(machine, use, is_checked):
    here = machine("gpu")
    run = one_kernel(here, f"float x = a[0], p = x * 0.3f;\n((global float*)b)[get_global_id(0)] = {use};")
    result, _ = here.watch(*run, flags=["--all"])
    assert ("--numbers checks it" not in str(result)) == is_checked
    result, _ = here.watch(*run, flags=["--numbers"])
    assert ("rounded differently" not in str(result)) == is_checked


@pytest.mark.parametrize("options, status",
                         [("-cl-finite-math-only", 1), ("-cl-fast-relaxed-math", 1), ("-cl-mad-enable", 0)])
def test_a_test_for_nan_that_may_be_dropped_is_a_finding(machine, options, status):
    here = machine(DRIVERS[0])
    body = "float x = as_float(a[0]);\nb[get_global_id(0)] = isnan(x);\nz[get_global_id(0)] = x != x;"
    result, _ = here.watch(*one_kernel(here, body, options), flags=["--numbers"], status=status)
    assert [one["line"] for one in result["findings"]] == [3, 4][:2 * status]


def test_a_narrowing_conversion_is_traced(machine):
    here = machine(DRIVERS[0])
    run = one_kernel(here, "double d = a[0] * 1e300;\n((global float*)b)[get_global_id(0)] = d;")
    (finding,) = here.watch(*run, flags=["--numbers"], status=1)[0]["findings"]
    assert finding["line"] == 3 and "from 1e+300" in finding["evidence"][1]


@pytest.mark.parametrize("driver", DRIVERS[:1])
def test_each_faulty_copy_gives_its_line(machine, driver):
    here = machine(driver)
    result, output = here.watch(*command("copies.cl", 0), flags=["--all"])
    assert unchecked(result) <= {"other_event"} and output == here.execute(command("copies.cl", 0)).stdout
    if REAL["gpu"]:
        return  # Such a copy may hang a GPU.
    result, _ = here.watch(*command("copies.cl", 1), flags=["--races"], status=1)
    assert found_lines(result, ["line"]) == marked_lines("copies.cl")
    for finding in result["findings"]:
        assert finding["cause"] == ("kernel-barrier-divergence"
                                    if finding["kernel"].startswith("other_") else "kernel-data-race")


@pytest.mark.parametrize("index, scope, status",
                         [("0", "work_group", 1), ("get_group_id(0)", "work_group", 0), ("0", "device", 0)])
def test_an_atomic_operation_whose_scope_is_too_narrow_is_a_race(machine, index, scope, status):
    here = machine("pocl")
    body = f"atomic_fetch_add_explicit((global atomic_int*)b + {index}, 1, memory_order_relaxed, memory_scope_{scope});"
    result, _ = here.watch(*one_kernel(here, body, "-cl-std=CL3.0"), flags=["--races"], status=status)
    assert not unchecked(result) and cause(result) == ("kernel-data-race" if status else None)
    assert status == 0 or "memory_scope_device" in result["findings"][0]["advice"][0]


def random_real_kernel(rng, name):
    """Products and sums that a compiler may fuse, within statements and across them. All values stay finite."""
    names = ["x", "y"]

    def value(depth):
        if depth == 0:
            return rng.choice([*names, f"{rng.uniform(0.1, 1):.3f}f"])
        shape = rng.choice(["({} * {})"] * 4 + ["({} + {})", "({} - {})"] * 2 + [
            "({} / (1 + fabs({})))", "(sqrt(fabs({})) * {})", "fmin({}, {})", "(x > 0.4f ? {} : {})", "scaled({}, {})"])
        return shape.format(value(rng.randrange(depth)), value(rng.randrange(depth)))

    lines = ["int i = get_global_id(0); float x = a[i] * 0.0371f, y = 0.91f - a[63 - i] * 0.0113f;"]
    for number in range(5):
        update = f"{rng.choice(names)} {rng.choice('+-*')}= {value(1)};"
        lines += [f"float v{number} = {value(2)};",
                  rng.choice(["", update, f"for (int j = 0; j < c[1]; ++j) {update}"])]
        names.append(f"v{number}")
    lines.append(f"((global float*)b)[i] = v4 + {value(2)};")
    return f"K({name}) {{ {' '.join(lines)} }}\n"


@pytest.mark.parametrize("driver", DRIVERS[:1])
def test_random_arithmetic_keeps_every_bit(machine, driver):
    here, rng = machine(driver), random.Random(25)
    (here.folder / "k.cl").write_text(
        f"#define K(name) kernel void name({PARAMETERS})\n"
        "float scaled(float x, float y) { return x * y; }\n"
        + "".join(random_real_kernel(rng, f"k{i}") for i in range(80 if REAL["gpu"] else 8)))
    run = [example("run_kernels"), 0, "", "k.cl"]
    _, output = here.watch(*run, flags=["--all", "--require-checked"])
    assert sorted(set(output.splitlines()) ^ set(here.execute(run).stdout.splitlines())) == [] and output
