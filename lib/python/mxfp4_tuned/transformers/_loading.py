"""from_pretrained()."""

import os
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

from .._operand import Precision, ScaleRule
from ..checkpoint import Checkpoint, CheckpointError, local_folder
from ._quantizer import METHOD

_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only", "force_download")
# These would load other files than the reader does, or split or replace modules as if they held floats.
_UNSUPPORTED = (
    "config device_mesh distributed_config fusion_config gguf_file ignore_mismatched_sizes kernel_config"
    " key_mapping output_loading_info quantization_config tp_plan use_kernels variant"
)


def _refuse_partial_load(model: Any, checkpoint: Checkpoint, report: dict[str, Any]) -> None:
    """transformers would make missing weights up, and skip tensors that belong to the model's layers."""
    path = checkpoint.tensors.path
    if missing := sorted(report["missing_keys"]):
        raise CheckpointError(f"{path} has no {missing[0]}, one of {len(missing)} tensors that it lacks")
    modules = dict(model.named_modules(remove_duplicate=False))
    for key in sorted(report["unexpected_keys"]):
        owner = key
        while owner not in modules:
            owner = owner.rpartition(".")[0]
        # A container's extra child, such as a layer for speculative decoding, takes no part in the maths.
        if owner == key.rpartition(".")[0] or not any(True for _ in modules[owner].children()):
            raise CheckpointError(f"{path} has {key}, which no supported setting accounts for")


def from_pretrained(
    path: str | os.PathLike[str],
    *,
    device: torch.device | str | None = None,
    quantize_a: Precision | None = None,
    scale_rule: ScaleRule | None = None,
    batch_invariant: bool = False,
    overlap_previous: bool = False,
    **options: Any,
) -> Any:
    """A causal language model from an MXFP4 checkpoint's folder, or its name on the hub.

    Each layer runs in the precision and scale rule that the checkpoint states, unless you choose them.
    Other options, such as `dtype`, `device_map` and `revision`, are those of transformers.
    """
    for name in _UNSUPPORTED.split():
        if options.get(name):
            raise ValueError(f"the option {name} is not supported for an MXFP4 model")
    if device is not None and options.get("device_map") is not None:
        raise ValueError("pass device or device_map, not both")
    hub_options = {name: options.pop(name) for name in _HUB_OPTIONS if name in options}
    folder = local_folder(path, **hub_options) / options.pop("subfolder", "")
    checkpoint = Checkpoint(folder)
    if not checkpoint.config:
        raise FileNotFoundError(f"{checkpoint.config.file} is missing")
    checkpoint.tensors.check()
    if checkpoint.unapplied:
        raise CheckpointError(f"{checkpoint.unapplied[0]}; transformers does not apply that setting")
    folder = checkpoint.tensors.folder

    loading = {
        name: options.pop(name) for name in ("dtype", "torch_dtype", "trust_remote_code") if name in options
    }
    trust = loading.get("trust_remote_code")
    config, options = AutoConfig.from_pretrained(
        folder, return_unused_kwargs=True, trust_remote_code=trust, **options
    )
    layer_options = {"quantize_a": quantize_a, "scale_rule": scale_rule}
    source = {
        "path": str(folder),
        "device": None if device is None else str(device),
        "options": layer_options | {"batch_invariant": batch_invariant, "overlap_previous": overlap_previous},
    }
    vars(config.get_text_config()).pop("quantization_config", None)
    config.quantization_config = {"quant_method": METHOD, "source": source}
    options = {name: value for name, value in options.items() if name not in ("_from_auto", "name_or_path")}
    # Kernels from the hub would replace whole blocks, and read their experts' weights as floats.
    options |= loading | {"config": config, "output_loading_info": True, "use_kernels": False}
    loaded: Any = AutoModelForCausalLM.from_pretrained(folder, **options)
    model, report = loaded
    _refuse_partial_load(model, checkpoint, report)
    return model if device is None else model.to(device)
