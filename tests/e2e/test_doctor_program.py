"""`doctor -- PROGRAM`, with programs that bring a loader, a library or an environment of their own."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import by_name, example, load_report

LINKED = """#include <stdio.h>
int clGetPlatformIDs(unsigned, void*, unsigned*);
int main(void) { unsigned n; clGetPlatformIDs(0, 0, &n); fopen("went-on", "w"); }"""


def compile_c(here, name, source, *flags):
    here.execute(["cc", "-x", "c", "-", "-x", "none", "-o", name, *flags], input=source)
    return here.folder / name


def script(here, text):
    path = here.folder / "start.sh"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def doctor(here, *command, status):
    return by_name(load_report(here.run("doctor", "--format", "json", "--", *command, status=status).stdout))


def words(result):
    return " ".join(" ".join(finding["evidence"] + finding["advice"]) for finding in result["findings"])


def bundle(here):
    """A copy of the loader with another vendors folder compiled in, as in a conda environment."""
    system = subprocess.check_output(["cc", "-print-file-name=libOpenCL.so.1"], text=True).strip()
    for folder in ("lib", "conda-meta", "my/OpenCL/vendors"):
        (here.folder / folder).mkdir(parents=True)
    loader = here.folder / "lib/libOpenCL.so.1"
    loader.write_bytes(Path(system).read_bytes().replace(b"/etc/OpenCL/vendors", b"./my/OpenCL/vendors"))
    return loader


def test_a_program_that_sees_everything_is_stopped_at_its_first_call(machine):
    here = machine("nvidia")
    start = script(here, f"{compile_c(here, 'app', LINKED, '-lOpenCL')}; touch went-on")
    results = doctor(here, start, status=0)
    assert "/app sees Simulated nvidia with 1 device" in results["program"]["notes"][0]
    assert results["driver 0-nvidia.icd"]["outcome"] == "ok" and not (here.folder / "went-on").exists()


@pytest.mark.parametrize("way", ["run path", "dlopen", "plug-in"])
def test_a_loader_of_its_own_hides_the_drivers(machine, way):
    here = machine("nvidia")
    loader = bundle(here)
    if way == "run path":
        command = [compile_c(here, "app", LINKED, loader, "-Wl,-rpath,$ORIGIN/lib")]
    elif way == "dlopen":
        command = [example("opens_loader"), loader]
    else:
        plug_in = compile_c(here, "plug.so", LINKED, "-shared", "-fPIC", loader, "-Wl,-rpath,$ORIGIN/lib")
        command = ["/usr/bin/python3", "-c", f"import ctypes; ctypes.CDLL('{plug_in}').main()"]
    results = doctor(here, "env", "-u", "OCL_ICD_VENDORS", *command, status=1)
    assert results["program"]["findings"][0]["confidence"] == "certain"
    for part in ("does not see Simulated nvidia", "/lib/libOpenCL.so.1", "./my/OpenCL/vendors", "ocl-icd-system"):
        assert part in words(results["program"])
    # The advice works, and so does registering the driver there.
    doctor(here, *command, status=0)
    shutil.copy(here.vendors / "0-nvidia.icd", here.folder / "my/OpenCL/vendors")
    doctor(here, "env", "-u", "OCL_ICD_VENDORS", *command, status=0)


def test_condas_link_to_the_systems_drivers_is_followed(machine):
    here = machine("nvidia")
    loader = bundle(here)
    (here.folder / "my/OpenCL/vendors/ocl-icd-system").symlink_to(here.vendors)
    results = doctor(here, "env", "-u", "OCL_ICD_VENDORS", example("opens_loader"), loader, status=1)
    # Only conda's build of the loader reads that link, so with this one the program still gets nothing.
    assert results["driver 0-nvidia.icd"]["outcome"] == "ok"
    assert "gets no device from Simulated nvidia" in words(results["program"])


def test_a_program_needs_no_driver_of_the_system(machine):
    here = machine("nvidia")
    loader = bundle(here)
    shutil.move(here.vendors / "0-nvidia.icd", here.folder / "my/OpenCL/vendors")
    here.run("doctor", status=1)
    doctor(here, "env", "-u", "OCL_ICD_VENDORS", example("opens_loader"), loader, status=0)


def test_a_variable_that_the_program_sets_itself(machine):
    code = ("import ctypes, os; loader = ctypes.CDLL('libOpenCL.so.1'); os.environ['OCL_ICD_VENDORS'] = '/nowhere/';"
            "loader.clGetPlatformIDs(0, None, None)")
    result = doctor(machine("nvidia"), "/usr/bin/python3", "-c", code, status=1)["program"]
    assert "sets OCL_ICD_VENDORS to /nowhere/" in words(result)


def test_a_hidden_cpu_driver_is_only_a_note_beside_a_gpu(machine):
    here = machine("nvidia", "pocl")
    (here.folder / "gpu").mkdir()
    shutil.copy(here.vendors / "0-nvidia.icd", here.folder / "gpu")
    result = doctor(here, "env", "OCL_ICD_VENDORS=gpu/", example("opens_loader"), status=0)["program"]
    assert "does not see Portable Computing Language" in result["notes"][1]


def test_a_scripts_setting_reaches_the_drivers_checks(machine):
    here = machine("pocl")
    results = doctor(here, script(here, f"POCL_DEVICES=none {example('opens_loader')}"), status=1)
    assert "Try without POCL_DEVICES" in words(results["driver 0-pocl.icd"])


def test_a_bundled_library_that_is_too_old_for_the_driver(machine):
    here = machine("nvidia")
    helper = "int help(void) { return 0; }"
    for folder, version in [("old", "V1"), ("new", "V2")]:
        (here.folder / folder).mkdir()
        (here.folder / "v.map").write_text(version + " { global: help; };")
        compile_c(here, f"{folder}/libhelp.so", helper, "-shared", "-Wl,-soname,libhelp.so,--version-script=v.map")
    driver = compile_c(here, "libnew.so", "int help(void); int use(void) { return help(); }", "-shared", "-fPIC",
                       "-Wl,--no-as-needed,-rpath,$ORIGIN/new", "new/libhelp.so", here.folder / "libsim-nvidia.so")
    (here.vendors / "0-nvidia.icd").write_text(f"{driver}\n")
    app = compile_c(here, "app", LINKED, "-lOpenCL", "-Wl,--no-as-needed,-rpath,$ORIGIN/old", "old/libhelp.so")
    here.run("doctor")
    assert "old/libhelp.so: version `V2' not found" in words(doctor(here, app, status=1)["program"])


@pytest.mark.parametrize("driver, outcome", [("crashes-on-load", "crash"), ("hangs-on-load", "hang")])
def test_a_driver_that_fails_in_the_program(machine, driver, outcome):
    done = machine(driver).run("doctor", "--timeout", 2, "--format", "json", "--", example("opens_loader"), status=1)
    results = by_name(load_report(done.stdout))
    assert results["program"]["outcome"] == results[f"driver 0-{driver}.icd"]["outcome"] == outcome


@pytest.mark.parametrize("harm, finding",
                         [("abort()", "It fails with only {} registered"), ("return 0", "gets no device")])
def test_a_library_of_the_programs_that_stops_one_driver_is_named(machine, harm, finding):
    here = machine("nvidia", "pocl")
    compile_c(here, "libz.so.1", "int is_bundled;", "-shared", "-Wl,-soname,libz.so.1")
    driver = compile_c(here, "libtouchy.so", f"""#include <dlfcn.h>
        #include <stdlib.h>
        void* clGetExtensionFunctionAddress(const char* name) {{
          if (dlsym(0, "is_bundled")) {harm};
          void* (*own)(const char*) = dlsym(dlopen("{here.folder}/libsim-nvidia.so", RTLD_NOW), __func__);
          return own(name);
        }}""", "-shared", "-fPIC", "-Wl,--no-as-needed", here.folder / "libsim-nvidia.so")
    (here.vendors / "0-nvidia.icd").write_text(f"{driver}\n")
    app = compile_c(here, "app", LINKED, "-lOpenCL", "-Wl,--no-as-needed,-rpath,$ORIGIN", "libz.so.1")
    said = words(doctor(here, app, status=1)["program"])
    assert finding.format(driver) in said and f"own {here.folder}/libz.so.1," in said
    assert harm != "abort()" or "gets its platforms with only libpocl" in said


def test_a_loader_that_the_program_cannot_find(machine):
    here = machine("nvidia")
    code = "import ctypes; ctypes.CDLL('libOpenCL.so.9')"
    assert "tried to open libOpenCL.so.9" in words(doctor(here, "/usr/bin/python3", "-c", code, status=1)["loader"])
    gone = compile_c(here, "gone.so", "int clGetPlatformIDs() { return 0; }", "-shared", "-Wl,-soname,libOpenCL.so.9")
    app = compile_c(here, "app", LINKED, gone)
    assert "libOpenCL.so.9: cannot open" in words(doctor(here, app, status=1)["loader"])


@pytest.mark.parametrize("arguments, status, message", [
    (["--", "true"], 3, "ended with status 0 before it asked"),
    (["--timeout", 1, "--", "sleep", 600], 3, "did not ask for OpenCL's platforms within 1 s"),
    (["--", "./absent"], 2, "cannot start"),
    (["ls", "folder"], 2, "put -- before the program")])
def test_a_program_that_cannot_be_examined_is_not_called_healthy(machine, arguments, status, message):
    done = machine("nvidia").run("doctor", *arguments, status=status)
    assert message in done.stderr and done.stdout == ""
