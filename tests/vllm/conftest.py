import os

import pytest
import tomllib

from reference import ROOT

# vLLM would otherwise report usage, and look for this machine's outside address.
os.environ |= {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "HF_HUB_OFFLINE": "1",
    "VLLM_CPU_KVCACHE_SPACE": "1",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
}


@pytest.fixture(scope="session", autouse=True)
def _entry_point(tmp_path_factory):
    """Shows the checkout to this process and its children as pip would have installed it."""
    site = tmp_path_factory.mktemp("site")
    (record := site / "mxfp4_tuned-0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: mxfp4-tuned\nVersion: 0\n")
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = (f"[{group}]\n{name} = {to}\n" for group, points in groups.items() for name, to in points.items())
    (record / "entry_points.txt").write_text("".join(lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        patch.setenv("PYTHONPATH", f"{site}{os.pathsep}{ROOT / 'lib/python'}", prepend=os.pathsep)
        yield
