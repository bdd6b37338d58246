"""Finds a model by its folder or its name on the Hugging Face hub."""

import os
import re
from pathlib import Path
from typing import Any

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def local_folder(model: str | os.PathLike[str], **hub_options: Any) -> Path:
    """A path that exists; else the hub's model of that name, downloaded with snapshot_download's options."""
    if Path(model).exists():
        return Path(model)
    if not isinstance(model, str) or not _HUB_NAME.fullmatch(model):
        raise FileNotFoundError(f"{model} does not exist")
    from huggingface_hub import snapshot_download  # noqa: PLC0415 (only the hub's models need it)

    # Subfolders hold the same weights in other formats, as gpt-oss's original/ does.
    files: dict[str, Any] = {
        "allow_patterns": ["*.json", "*.safetensors", "*.py"],
        "ignore_patterns": ["*/*"],
    }
    return Path(str(snapshot_download(model, **files, **hub_options)))
