"""Checked access to a checkpoint's JSON files. Every refusal names the file and the setting."""

import json
from pathlib import Path
from typing import Any


class CheckpointError(ValueError):
    """The checkpoint is damaged, contradicts itself, or asks for maths that this package does not do."""


class Settings:
    """A JSON object. A key that is absent reads as null."""

    def __init__(self, values: Any, file: Path, prefix: str = "") -> None:
        if not isinstance(values, dict):
            found = json.dumps(values)[:60]
            raise CheckpointError(f"{file}: {prefix[:-1] or 'its content'} is {found}; expected an object")
        self.values: dict[str, Any] = values
        self.file, self.prefix = file, prefix

    @classmethod
    def read(cls, file: Path) -> "Settings":
        try:
            values = json.loads(file.read_bytes())
        except ValueError as error:
            raise CheckpointError(f"{file} is not valid JSON: {error}") from error
        return cls(values, file)

    def __bool__(self) -> bool:
        return bool(self.values)

    def __getitem__(self, key: str) -> Any:
        return self.values.get(key)

    def describe(self, key: str) -> str:
        return f"{self.file}: {self.prefix}{key} is {json.dumps(self[key])[:200]}"

    def refuse(self, key: str, reason: str) -> CheckpointError:
        return CheckpointError(f"{self.describe(key)}; {reason}")

    def require(self, **allowed: tuple[Any, ...]) -> None:
        for key, values in allowed.items():
            if self[key] not in values:
                raise self.refuse(key, f"only {' or '.join(map(json.dumps, values))} is supported")

    def refuse_unknown(self, known: str) -> None:
        """`known` lists keys, with spaces between. Any other key must be null or empty."""
        names = known.split()
        for key, value in self.values.items():
            if key not in names and value not in (None, {}, []):
                raise self.refuse(key, "that setting is not supported, and may change the results")

    def section(self, key: str) -> "Settings":
        return Settings({} if self[key] is None else self[key], self.file, f"{self.prefix}{key}.")

    def named_sections(self, key: str) -> dict[str, "Settings"]:
        parent = self.section(key)
        return {name: parent.section(name) for name in parent.values}

    def _list(self, key: str) -> list[Any]:
        """The writers take a lone item for a list of one."""
        value = self[key]
        return value if isinstance(value, list) else [] if value is None else [value]

    def sections(self, key: str) -> list["Settings"]:
        items = enumerate(self._list(key))
        return [Settings(item, self.file, f"{self.prefix}{key}[{i}].") for i, item in items]

    def names(self, key: str) -> list[str]:
        if not all(isinstance(item, str) for item in self._list(key)):
            raise self.refuse(key, "expected a list of names")
        return self._list(key)
