import ctypes
import os
import shutil
import subprocess
import sys

import pytest

import mxfp4_tuned as mx
from mxfp4_tuned import _abi
from reference import ROOT, exact_activations, random_mxfp4


@pytest.fixture
def own_build(tmp_path):
    """A copy of the cpu build, which has a context of its own."""
    original = mx.libraries()["cpu"]
    shutil.copy(original, tmp_path)
    assert mx.use_library(tmp_path) == "cpu"
    yield tmp_path / original.name
    mx.use_library(original)


def test_misses_are_counted_by_the_build_in_use(own_build):
    assert mx.libraries()["cpu"] == own_build
    a, weights = exact_activations(3, 96), mx.pack_weights(*random_mxfp4(41, 96))
    with pytest.raises(mx.Error, match="miss_report"):
        mx.miss_report("cpu")
    mx.record_misses("cpu")
    for _ in range(7):
        mx.gemm(a, weights)
    header, row = (line.split(",") for line in mx.miss_report("cpu").splitlines() if line[0] != "#")
    miss = dict(zip(map(str.lower, header), row, strict=True))
    assert [miss[column] for column in ("m", "n", "k", "count")] == ["3", "41", "96", "7"]
    explanation = mx.explain(a, weights)
    assert explanation.kernel.startswith("mxfp4_cpu_")
    assert explanation.origin == "default"


def test_a_build_that_changed_after_loading_is_refused(own_build):
    os.utime(own_build, (0, 0))
    with pytest.raises(mx.Error, match="was rebuilt"):
        mx.use_library(own_build)


def test_the_version_is_the_headers():
    assert f'#define MXFP4_VERSION "{mx.__version__}"' in (ROOT / "lib/mxfp4.h").read_text()


def test_other_files_are_refused(tmp_path):
    with pytest.raises(mx.Error, match="does not exist"):
        mx.use_library(tmp_path)
    with pytest.raises(mx.Error, match="is not a shared build"):
        mx.use_library(__file__)


def test_the_environment_names_a_build(own_build):
    code = "import sys, mxfp4_tuned; print(mxfp4_tuned.libraries()['cpu'], 'torch' in sys.modules)"
    variables = {"MXFP4_TUNED_LIBRARY": str(own_build.parent), "PYTHONPATH": str(ROOT / "lib/python")}
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables, text=True)
    assert output.split() == [str(own_build), "False"]


def test_bindings_match_the_header():
    structs = {
        "mxfp4_format": _abi.Format,
        "mxfp4_gemm_args": _abi.GemmArgs,
        "mxfp4_explanation": _abi.Explanation,
        "mxfp4_quantize_args": _abi.QuantizeArgs,
        "mxfp4_moe_args": _abi.MoeArgs,
        "mxfp4_pack_experts_args": _abi.PackExpertsArgs,
    }
    facts = {"MXFP4_LAYOUT_PLAIN": _abi.LAYOUT_PLAIN, "MXFP4_LAYOUT_PACKED": _abi.LAYOUT_PACKED}
    for name, struct in structs.items():
        facts[f"sizeof({name})"] = ctypes.sizeof(struct)
        facts |= {f"offsetof({name}, {field})": getattr(struct, field).offset for field, _ in struct._fields_}
    enums = {"TYPE": _abi.TYPES, "RULE": _abi.SCALE_RULES, "GATE": _abi.GATES, "ROWS": _abi.ROW_ORDERS}
    for prefix, values in enums.items():
        facts |= {
            f"MXFP4_{prefix}_" + name.upper().replace("-", "_"): value for name, value in values.items()
        }
    source = "\n".join(f'_Static_assert({fact} == {value}, "{fact}");' for fact, value in facts.items())
    command = ["cc", "-fsyntax-only", "-include", ROOT / "lib/mxfp4.h", "-xc", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("hip", "target"), [("7.1", "gfx950"), (None, "sm_90")])
def test_pytorchs_build_decides_what_cuda_means(monkeypatch, hip, target):
    monkeypatch.setattr(pytest.importorskip("torch").version, "hip", hip)
    with pytest.raises(mx.Error, match=f"{target} build"):
        mx.record_misses("cuda:99")
