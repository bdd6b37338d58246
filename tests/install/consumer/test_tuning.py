"""`python -m mxfp4_tuned`, installed in PYTHONPATH and run outside the checkout, which CHECKOUT names."""

import csv
import fcntl
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

CHECKOUT = Path(os.environ["CHECKOUT"])
PACKAGE = Path(os.environ["PYTHONPATH"], "mxfp4_tuned")
COMMAND = (sys.executable, "-m", "mxfp4_tuned")
QUICKLY = ("--target", "cpu", "--trials", "1")

SERVE = """
import ml_dtypes, numpy as np, mxfp4_tuned as mx
mx.record_misses("cpu")
weights = mx.pack_weights(np.full((48, 48), 0x22, np.uint8), np.full((48, 3), 127, np.uint8))
a = np.ones((4, 96), ml_dtypes.bfloat16)
assert mx.gemm(a, weights).astype(np.float32).tolist() == [[96] * 48] * 4
open("misses.csv", "w").write(mx.miss_report("cpu"))
print(mx.explain(a, weights).origin)
"""


def run(*command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def succeed(*arguments, **variables):
    done = run(*COMMAND, *arguments, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def serve():
    """Where a new process's kernel comes from, and its warnings."""
    done = run(sys.executable, "-c", SERVE)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), done.stderr


def rows(table):
    with (table / "results.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "a 100% $odd home"))
    for variable in ("MXFP4_TUNED_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "a 100% $odd home/.local/share/mxfp4-tuned"


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy to change, which also shows that an installation can move."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return Path(shutil.copytree(PACKAGE, tmp_path / "site/mxfp4_tuned"))


def test_nothing_names_the_building_machine():
    toolchains = "".join(file.read_text() for file in CHECKOUT.glob("build/*/toolchain.ninja")).splitlines()
    compilers = {line.split(" = ")[1] for line in toolchains if line.startswith("kernel_cc = ")}
    assert compilers
    for file in filter(Path.is_file, (PACKAGE / "libraries").rglob("*")):
        for path in (str(CHECKOUT), os.environ["MXFP4_CACHE"], *compilers):
            assert path.encode() not in file.read_bytes(), file


def test_the_next_process_uses_a_tuned_miss_report(home):
    assert serve() == ("default", "")
    tune = run(*COMMAND, "tune", "misses.csv", *QUICKLY)
    assert "[1/1]" in tune.stderr
    assert tune.stdout.splitlines()[-1].startswith("Tuned for cpu: 0 of 1 shape left untuned"), tune.stderr
    assert serve() == ("measured", "")
    assert Path("misses.csv").read_text().count("\n") == 1
    assert "<html" in (home / "cpu/report.html").read_text()
    assert "1 measured on" in succeed("info")


def write_model(folder):
    """Quark's settings for one attention projection and four experts. Only the headers matter."""
    safetensors = pytest.importorskip("safetensors.numpy")
    if not importlib.util.find_spec("torch"):
        pytest.skip("the checkpoint reader needs PyTorch")
    layers = {"self_attn.o_proj": (64, 128)}
    for expert in range(4):
        sizes = {"gate_proj": (192, 64), "up_proj": (192, 64), "down_proj": (64, 192)}
        layers |= {f"mlp.experts.{expert}.{name}": size for name, size in sizes.items()}
    tensors = {
        f"model.layers.0.{name}.{part}": np.zeros((n, k // step), np.uint8)
        for name, (n, k) in layers.items()
        for part, step in (("weight", 2), ("weight_scale", 32))
    }
    folder.mkdir()
    safetensors.save_file(tensors, folder / "model.safetensors")
    config = json.loads(
        (CHECKOUT / "tests/python/data/checkpoints/quark-weight-only/config.json").read_text()
    )
    (folder / "config.json").write_text(json.dumps(config | {"num_experts_per_tok": 2}))


def test_a_model_is_tuned_as_one_rank_holds_it(home):
    write_model(Path("my model"))
    succeed("tune", "my model", "--tp", "2", "--tokens", "3", *QUICKLY)
    columns = ("operation", "m", "n", "k", "experts", "top_k", "origin")
    assert {",".join(row[column] or "0" for column in columns) for row in rows(home / "cpu")} == {
        "w4a16,3,64,64,0,0,measured",
        "moe_w4a16,3,96,64,4,2,measured",
    }
    assert "3 ranks cannot share" in run(*COMMAND, "tune", "my model", "--tp", "3", *QUICKLY).stderr
    os.truncate("my model/model.safetensors", 5000)
    assert run(*COMMAND, "tune", "my model", *QUICKLY).stderr.startswith("error: my model/model.safetensors")


def test_an_upgrade_keeps_the_table_and_a_failed_check_changes_nothing(home, package):
    serve()
    succeed("tune", "misses.csv", *QUICKLY)
    tuned = rows(home / "cpu")
    with (package / "libraries/cpu/libmxfp4_tuned.so").open("ab") as library:
        library.write(b"another version")
    origin, warning = serve()
    assert origin == "default"
    assert "`python -m mxfp4_tuned tune` builds it" in warning

    answers = package / "sources/tests/vectors/m4_n64_k512/c.f64"
    right = answers.read_bytes()
    answers.write_bytes(bytes(len(right)))
    failed = run(*COMMAND, "tune", "--target", "cpu")
    assert failed.returncode == 1
    assert "The new library is not in use" in failed.stderr
    assert serve()[0] == "default"

    answers.write_bytes(right)
    succeed("tune", "--target", "cpu")
    assert serve() == ("measured", "")
    assert rows(home / "cpu") == tuned


def test_an_interrupted_tune_resumes(home):
    Path("shapes.csv").write_text("".join(f"4,{n},64\n" for n in (16, 32, 48, 64)))
    arguments = ("tune", "shapes.csv", *QUICKLY)
    with subprocess.Popen((*COMMAND, *arguments), stderr=subprocess.PIPE, text=True) as tune:
        next(line for line in tune.stderr if line.startswith("[1/4]") and "best of" in line)
        tune.send_signal(signal.SIGINT)
        rest = tune.stderr.read()
    assert tune.returncode == 130, rest
    finished = rows(home / "cpu")
    assert finished

    with (home / "cpu/build.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another tune is using" in run(*COMMAND, *arguments).stderr
    assert "already tuned" in succeed(*arguments)
    assert len(rows(home / "cpu")) == 4
    assert all(row in rows(home / "cpu") for row in finished)


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        ([], {}, "name a model or a miss report"),
        (["absent.csv"], {}, "absent.csv"),
        (["bad.csv"], {}, "bad.csv:1: K must be a multiple of 32"),
        (["good.csv", "--tp", "2"], {}, "--tp applies to a model"),
        (["good.csv", "--budget", "-1"], {}, "expected a positive number of seconds"),
        (["good.csv"], {"CC": "no-such-cc"}, "there is no C compiler"),
        (["good.csv"], {"MXFP4_TUNED_HOME": "good.csv"}, "Not a directory"),
    ],
)
def test_a_refusal_names_its_cause(arguments, variables, cause):
    Path("good.csv").write_text("4,64,256\n")
    Path("bad.csv").write_text("4,64,48\n")
    done = run(*COMMAND, "tune", "--target", "cpu", *arguments, **variables)
    assert done.returncode
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_target_that_was_left_out_says_why():
    if (PACKAGE / "libraries/gfx950/libmxfp4_tuned.so").exists():
        pytest.skip("this wheel has gfx950")
    assert "no gfx950 build: it was left out when the wheel was built" in succeed("info")
    assert "it was left out" in run(*COMMAND, "tune", "a.csv", "--target", "gfx950").stderr


def test_info_finds_the_devices_of_rocm_path(tmp_path):
    if not (PACKAGE / "libraries/gfx950/libmxfp4_tuned.so").exists():
        pytest.skip("this wheel has no gfx950")
    (tmp_path / "lib").symlink_to(CHECKOUT / "build/gfx950/stand-in")
    said = succeed(
        "info",
        ROCM_PATH=str(tmp_path),
        MXFP4_SIM_DEVICES="2",
        MXFP4_SIM_ARCH="gfx950,gfx942",
        KERNEL_CC="absent",
    )
    assert "0: AMD Instinct MI355X (simulated), 256 compute units" in said
    assert "1: cannot be used" in said
    assert "it runs but cannot tune: KERNEL_CC names absent" in said
