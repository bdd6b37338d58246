"""installed.py FOLDER TARGET...: the package in FOLDER holds those targets, is typed, and multiplies."""

import sys
from pathlib import Path

import ml_dtypes
import numpy as np

import mxfp4_tuned

package = Path(sys.argv[1]).resolve() / "mxfp4_tuned"
libraries = mxfp4_tuned.libraries()
assert sorted(libraries) == sorted(sys.argv[2:]), libraries
assert all(path.is_relative_to(package) for path in libraries.values()), libraries
assert (package / "py.typed").exists()
assert (package / "torch/__init__.py").exists()

weights = mxfp4_tuned.pack_weights(np.full((40, 48), 0x22, np.uint8), np.full((40, 3), 127, np.uint8))
c = mxfp4_tuned.gemm(np.ones((5, 96), ml_dtypes.bfloat16), weights)
assert c.astype(np.float32).tolist() == [[96] * 40] * 5
