import os
import re
import subprocess
import sys

import pytest

from reference import ROOT, random_mxfp4

torch = pytest.importorskip("torch")


def run_example(name, *arguments, cwd, **variables):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    variables["PYTHONPATH"] = str(ROOT / "lib/python")
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, text=True, capture_output=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_quickstart(tmp_path):
    codes, scales = random_mxfp4(72, 160)
    layer = "model.layers.0.mlp.down_proj"
    tensors = {f"{layer}.weight": codes, f"{layer}.weight_scale": scales}
    pytest.importorskip("safetensors.numpy").save_file(tensors, tmp_path / "model.safetensors")
    assert "origin='default'" in run_example("quickstart.py", tmp_path, cwd=tmp_path)
    assert "\n16,72,160," in (tmp_path / "misses.csv").read_text()


def test_the_whole_loop_on_cpu(tmp_path):
    arguments = ["--small", "--tokens", "8", "--trials", "3", "--budget", "600", "--out", tmp_path]
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    output = run_example("tune_block.py", *arguments, cwd=tmp_path, CFLAGS="-O0", **hidden)
    assert re.findall(r"4 products; (\d+) shapes missed", output) == ["4", "0"]
    assert re.search(r"^ +8( +\d+\.\d){6}$", output, re.MULTILINE)


def test_the_loops_check_sees_one_wrong_element():
    from llama_block import SMALL, Block, Checker

    block = Block.random(SMALL, "cpu").quantized()
    _, products = block(torch.randn(4, SMALL.hidden, dtype=torch.bfloat16))
    Checker(block).check(products)
    products["down"][1][3, 5] += 0.01
    with pytest.raises(SystemExit, match="down is wrong"):
        Checker(block).check(products)
