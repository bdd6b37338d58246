from collections import Counter

import numpy as np
import pytest


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip, where pytest would print one for each test."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"{reason} ({count} tests)")


class NumPy:
    device = "cpu"

    def put(self, array):
        return array.copy()

    def get(self, tensor):
        assert isinstance(tensor, np.ndarray)
        return tensor

    def dtype(self, name):
        return np.dtype(name)


class PyTorch:
    def __init__(self, device):
        self.torch = pytest.importorskip("torch")
        if device == "cuda" and not self.torch.cuda.is_available():
            pytest.skip("PyTorch sees no GPU")
        self.device = device

    def put(self, array):
        data = self.torch.from_numpy(array.copy().view(np.uint8))
        return data.view(self.dtype(array.dtype.name)).to(self.device)

    def get(self, tensor):
        assert tensor.device.type == self.device
        data = tensor.detach().cpu().contiguous().view(self.torch.uint8).numpy()
        return data.view(str(tensor.dtype).removeprefix("torch."))

    def dtype(self, name):
        return getattr(self.torch, name)


@pytest.fixture(params=["numpy", "cpu", "cuda"])
def place(request):
    """Each kind of tensor: put() makes one from a NumPy array, and get() reads one."""
    return NumPy() if request.param == "numpy" else PyTorch(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def torch_place(request):
    return PyTorch(request.param)


@pytest.fixture
def gpu():
    return PyTorch("cuda")
