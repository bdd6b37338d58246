"""Finds a checkpoint's tensors among its safetensors files."""

import bisect
import re
from pathlib import Path
from typing import Any

from torch import Tensor

from ._settings import CheckpointError, Settings

_INDEX = "model.safetensors.index.json"
_SHARD_NAME = re.compile(r"(?P<stem>.*-)(?P<number>\d+)(?P<rest>-of-(?P<count>\d+)\.safetensors)")


def _read_index(folder: Path) -> dict[str, Path]:
    indexes = sorted(folder.glob(_INDEX)) or sorted(folder.glob("*.safetensors.index.json"))
    if len(indexes) > 1:
        raise CheckpointError(f"{folder} has several indexes: {', '.join(file.name for file in indexes)}")
    if not indexes:
        return {}
    index = Settings.read(indexes[0])
    weight_map = index.section("weight_map")
    if not weight_map:
        raise index.refuse("weight_map", "expected the file of each tensor")
    for name, file in weight_map.values.items():
        if not isinstance(file, str) or file.startswith("/") or ".." in file.split("/"):
            raise weight_map.refuse(name, "expected the name of a file in that folder")
    files = {file: folder / file for file in set(weight_map.values.values())}
    return {name: files[file] for name, file in weight_map.values.items()}


def _list_files(folder: Path) -> list[Path]:
    """Without an index, only the shards' names can show that one is missing."""
    files = sorted(file for file in folder.glob("*.safetensors") if not file.name.startswith("."))
    if not files:
        raise FileNotFoundError(f"{folder} holds no .safetensors file")
    names = {file.name for file in files}
    for shard in filter(None, map(_SHARD_NAME.fullmatch, sorted(names))):
        for number in (int(shard["number"]) - 1, int(shard["number"]) + 1):
            neighbour = f"{shard['stem']}{number:0{len(shard['number'])}}{shard['rest']}"
            if 1 <= number <= int(shard["count"]) and neighbour not in names:
                raise FileNotFoundError(f"{folder / neighbour} is missing")
    return files


class TensorFiles:
    """The tensors of a folder or of one file. A shard that an index lists stands for all that it lists."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist")
        self.path = path
        self.folder = path if path.is_dir() else path.parent
        self._open_files: dict[Path, Any] = {}
        self._checked: set[Path] = set()
        self._duplicates: dict[str, Path] = {}
        self._file_of = _read_index(self.folder)
        self._indexed = bool(self._file_of) and (path.is_dir() or path in self._file_of.values())
        if not self._indexed:
            self._file_of = {}
            is_whole = not path.is_dir() and not _SHARD_NAME.fullmatch(path.name)
            for file in [path] if is_whole else _list_files(self.folder):
                for name in self._open(file).keys():  # noqa: SIM118 (not a dict)
                    if self._file_of.setdefault(name, file) != file:
                        self._duplicates[name] = file
        self.names = sorted(self._file_of)

    def __contains__(self, name: str) -> bool:
        return name in self._file_of

    def check(self) -> None:
        """Raises if any file is missing, is cut short or disagrees with the index."""
        for name in (*{file: name for name, file in self._file_of.items()}.values(), *self._duplicates):
            self._shard_of(name)

    def starting_with(self, prefix: str) -> list[str]:
        first, end = (bisect.bisect_left(self.names, bound) for bound in (prefix, prefix + "\U0010ffff"))
        return self.names[first:end]

    def read(self, name: str) -> Tensor:
        tensor: Tensor = self._shard_of(name).get_tensor(name)
        return tensor

    def header(self, name: str) -> tuple[str, tuple[int, ...]]:
        """The dtype as safetensors spells it, and the shape, without reading the tensor."""
        view = self._shard_of(name).get_slice(name)
        return view.get_dtype(), tuple(view.get_shape())

    def _shard_of(self, name: str) -> Any:
        if name not in self._file_of:
            raise KeyError(f"{self.path} has no {name}")
        file = self._file_of[name]
        if name in self._duplicates:
            raise CheckpointError(
                f"{name} is in more than one file, {file} and {self._duplicates[name]}, and no index decides"
            )
        if not file.exists():
            raise FileNotFoundError(f"{file} is missing; the index puts {name} there")
        shard = self._open(file)
        if self._indexed and file not in self._checked:
            self._check_against_index(file, set(shard.keys()))
            self._checked.add(file)
        return shard

    def _check_against_index(self, file: Path, present: set[str]) -> None:
        for name in sorted(present - self._file_of.keys()):
            if self.starting_with(name.rpartition(".")[0] + "."):
                raise CheckpointError(f"{file} holds {name}, which the index leaves out of its layer")
        for name, listed in self._file_of.items():
            if name not in present and listed == file:
                raise CheckpointError(f"{file} has no {name}, though the index puts it there")

    def _open(self, file: Path) -> Any:
        """Files are read, not mapped: mapped pages would count as memory beside the packed copy."""
        from safetensors import SafetensorError, safe_open  # noqa: PLC0415 (only checkpoints need it)

        if file not in self._open_files:
            try:
                self._open_files[file] = safe_open(file, framework="pt", device="cpu", backend="pread")
            except SafetensorError as error:
                raise CheckpointError(f"{file} is damaged or incomplete: {error}") from error
        return self._open_files[file]
