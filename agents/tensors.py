"""Safetensors files that carry a versioned JSON header and a checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from dicefootball.envs import storage
from dicefootball.envs.errors import InputError

Tensors = dict[str, NDArray[Any]]
VERSION = 1


def save_tensors(path: Path, kind: str, tensors: Tensors, header: dict[str, Any]) -> None:
    tensors = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    header = {"format": kind, "version": VERSION, **header}
    header["sha256"] = _checksum(tensors, header)
    # One key, since safetensors writes several in any order, and equal runs should be equal files.
    storage.write(path, save(tensors, {"dicefootball": json.dumps(header)}))


def load_tensors(path: Path, kind: str) -> tuple[Tensors, dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            header = json.loads((file.metadata() or {}).get("dicefootball", "null"))
    except (OSError, SafetensorError, ValueError, TypeError) as error:
        raise InputError(f"{path} is missing or damaged ({error}).") from None
    header = storage.versioned(header, path, kind, VERSION)
    if header.pop("sha256", None) != _checksum(tensors, header):
        raise InputError(f"{path} is damaged: it does not match its checksum.")
    return tensors, header


def _checksum(tensors: Tensors, header: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}{tensor.dtype}{tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()
