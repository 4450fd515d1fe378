"""The checked form suits its launch: a small one gets a quick build, and a large group few registers."""

import pytest
from conftest import BUILD, DRIVERS, REAL, cause, example
from test_device_limits import like_nvidia

LOOP = "for (int k = 0; k < 4; ++k)"


def kernel(body):
    return ("float twice(int x) { return x * 2.0f; }\n"
            f"kernel void k(global int* out, global const int* in) {{ int i = get_global_id(0);\n{body} }}\n")


def rewritten(here, body, items, size):
    (here.folder / "k.cl").write_text(kernel(body))
    output = here.execute([BUILD / "cldiag-instrument", "k.cl", "--global", items, "--local", 64, "--arguments",
                           f"{size},{size}", "--compile"]).stdout
    assert "Clang accepts it." in output
    return output


@pytest.mark.parametrize("items, size, quick", [(256, 1024, True), (2**16, 1024, False), (256, 2**20, False)])
def test_only_a_small_launch_gets_the_quick_build(machine, items, size, quick):
    output = rewritten(machine(), f"#pragma unroll 4\n{LOOP} {{ {'out[in[i + k]] += 1;' * 20} }}", items, size)
    assert ("#pragma unroll 1" in output) == quick
    assert ("#else\n\n#pragma unroll 4" in output) == quick and "#pragma unroll 4" in output


@pytest.mark.parametrize("body", [f"{LOOP} out[in[i]] += twice(k);", f"{LOOP} out[in[i]] *= 1.5f;",
                                  f"{LOOP} {{ out[in[i]] = k; barrier(CLK_GLOBAL_MEM_FENCE); }}",
                                  f"__attribute__((opencl_unroll_hint(2))) {LOOP} out[in[i]] = k;",
                                  f"out[in[i]] = ({{ int sum = 0; {LOOP} sum += in[in[k]]; sum; }});"])
def test_some_loops_are_left_to_the_compiler(machine, body):
    assert "#pragma unroll 1" not in rewritten(machine(), body, 256, 1024)


def test_a_rolled_loop_keeps_its_result_wherever_it_stands(machine):
    here = like_nvidia(machine)
    (here.folder / "k.cl").write_text(kernel(f"""int n = 0;
        if (i % 2) {LOOP} out[in[i]] += k; else while (n++ < 2) out[in[i]] -= n;
        switch (i % 3) {{ case 1:\n#pragma unroll\n{LOOP} {LOOP} out[in[i]] ^= k + n++; }}
        again: do out[in[i]] += n; while (++n < 5);
        if (n < 8) goto again;"""))
    command = [example("run_one_kernel"), "", "k.cl"]
    result, output = here.watch(*command, flags=["--all"])
    assert output == here.execute(command).stdout and [one["checked"] for one in result["kernels"]] == [True]


def in_group_of_1024(machine, values, heavy):
    """Runs a kernel that keeps so many values in registers, and overruns its output. On PoCL a layer refuses the
    kernels whose names begin with `heavy`."""
    here = machine(DRIVERS[0])
    if not REAL["gpu"]:
        # A binary that an earlier run has kept would not show the layer its options.
        here.env.update(SIM_HEAVY=heavy, OPENCL_LAYERS=str(BUILD / "tests/simulated/libregister_limit.so"),
                        XDG_CACHE_HOME=str(here.folder / "cache"))
    here.env["PYOPENCL_NO_CACHE"] = "1"
    names = [f"v{n}" for n in range(values if REAL["gpu"] else 2)]
    source = kernel("".join(f"int {name} = in[in[i] + {n}];" for n, name in enumerate(names))
                    + "for (int k = 0; k <= in[0]; ++k) {"
                    + "".join(f"{a} ^= in[{b} & 7];" for a, b in zip(names, reversed(names)))
                    + f"}} out[i + 1] = {'|'.join(names)};")
    (here.folder / "app.py").write_text(f"""import pyopencl as cl
context = cl.create_some_context(False)
out, data = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(4096)) for _ in range(2))
kernel, queue = cl.Program(context, {source!r}).build().k, cl.CommandQueue(context)
for _ in range(2): kernel(queue, (1024,), (1024,), out, data).wait()
""")
    return here.watch("/usr/bin/python3", "app.py", flags=["--all"], status=1)[0]


def test_a_form_with_too_many_registers_is_built_again(machine):
    result = in_group_of_1024(machine, 40, "__cld_")
    assert [(one["cause"], one["line"]) for one in result["findings"]] == [("kernel-out-of-bounds", 3)]
    assert [one["checked"] for one in result["kernels"]] == [True]


def test_an_original_with_too_many_registers_is_still_refused(machine):
    assert cause(in_group_of_1024(machine, 120, "")) == "work-group-too-large"
