"""Model files: versioned JSON. Loading builds only the types listed here, and runs nothing."""

import base64
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from models.analysis.baselines import AttributeBayes, HorseFormula, Linear
from models.analysis.grade import GradeClassifier
from models.analysis.kinship import Kinship
from models.analysis.rbf import Inputs, Network, Settings
from models.analysis.scaling import Knots, Ramps, Standard
from models.analysis.weight import RBFRegressor
from models.analysis.zero_shot import ZeroShotClassifier
from models.errors import InputError
from models.files import write_atomically

FORMAT = "cocoon-sorter-analysis"
VERSION = 1
_TYPES = {
    kind.__name__: kind
    for kind in (
        *(RBFRegressor, GradeClassifier, ZeroShotClassifier, AttributeBayes, HorseFormula, Linear),
        *(Inputs, Network, Settings, Knots, Ramps, Standard, Kinship),
    )
}


def save(
    path: Path | str, estimator: BaseEstimator, about: Mapping[str, Any] | None = None
) -> None:
    """`about` holds what belongs with the estimator: plain data, or other estimators."""
    content = _plain([estimator, about or {}])
    file = {"format": FORMAT, "version": VERSION, "crc32": _checksum(content), "content": content}
    write_atomically(path, json.dumps(file, ensure_ascii=False))


def load(path: Path | str) -> tuple[Any, dict[str, Any]]:
    try:
        file = json.loads(Path(path).read_bytes())
        if file["format"] == FORMAT and file["version"] > VERSION:
            raise InputError(
                "{path} is in model format {version}, newer than this program's. "
                "Update cocoon-sorter.",
                path=path,
                version=file["version"],
            )
        if file["crc32"] != _checksum(file["content"]):
            raise ValueError("wrong checksum")
        estimator, about = _rebuilt(file["content"])
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            "{path} is damaged, or is not a model from `sorter analyze`. Fit the model again.",
            path=path,
        ) from error
    return estimator, about


def _checksum(content: Any) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in "biuf":
            return {"type": "labels", "value": value.tolist()}
        data = base64.b64encode(value.tobytes()).decode()
        return {"type": "array", "value": [value.dtype.str, value.shape, data]}
    if (name := type(value).__name__) in _TYPES:
        fields = value._asdict() if isinstance(value, Settings) else vars(value)
        return {"type": name, "value": {key: _plain(item) for key, item in fields.items()}}
    if isinstance(value, Mapping):
        return {"type": "mapping", "value": _plain(list(value.items()))}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuilt(plain: Any) -> Any:
    match plain:
        case {"type": "labels", "value": labels}:
            return np.array(labels, object)
        case {"type": "array", "value": [dtype, shape, data]}:
            return np.frombuffer(base64.b64decode(data), dtype).reshape(shape)
        case {"type": "mapping", "value": pairs}:
            return dict(_rebuilt(pairs))
        case {"type": name, "value": fields}:
            return _instance(_TYPES[name], {key: _rebuilt(item) for key, item in fields.items()})
        case list():
            return [_rebuilt(item) for item in plain]
    return plain


def _instance(kind: Any, fields: dict[str, Any]) -> Any:
    if not issubclass(kind, BaseEstimator):
        return kind(**fields)
    estimator = kind()
    vars(estimator).update(fields)
    return estimator
