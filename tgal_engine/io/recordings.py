"""One file of region signals or of connectivity, as text, NumPy or MATLAB."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tgal_engine.errors import FileError
from tgal_engine.io.files import reading
from tgal_engine.io.number_tables import NumberTable, read_number_table
from tgal_engine.limits import MAX_REGIONS, MAX_STEPS, MAX_VOLUMES, MIN_REGIONS
from tgal_engine.wording import count_of, some_of

SYMMETRY_TOLERANCE = 2e-3  # of the range of values: rounding in a text file, and no more
MAX_ARRAY_BYTES = 4_000_000_000


@dataclass(frozen=True, eq=False)
class Recording:
    data: np.ndarray  # volumes x N signals, or steps x N x N connectivity
    names: tuple[str, ...] | None = None
    transposed: bool = False

    @property
    def regions(self) -> int:
        return int(self.data.shape[-1])


def read_recording(path: Path, must_be_matrix: bool = False) -> Recording:
    suffix = path.suffix.lower()
    table = NumberTable(_read_array(path)) if suffix in (".npy", ".mat") else read_number_table(path)
    shape = table.values.shape
    if len(shape) == 3 or (len(shape) == 2 and shape[0] == shape[1] and (must_be_matrix or _is_matrix(table.values))):
        return Recording(_connectivity(path, table.values), table.column_names or _text_only(table.row_names))
    if len(shape) != 2 or must_be_matrix or _is_ragged_matrix(table.values):
        expected = "a square matrix" if len(shape) == 2 else "signals or matrices"
        cause = f"it holds {' x '.join(map(str, shape))} values, which is not {expected}"
        raise FileError(path, f"{cause}. Is it cut off, or does it have an extra row?")
    return _signals(path, table)


def _read_array(path: Path) -> np.ndarray:
    if path.suffix.lower() == ".npy":
        with reading(path, "a NumPy array", MAX_ARRAY_BYTES):
            # Mapping checks the size that the header claims against the file before anything is allocated.
            array = np.array(np.lib.format.open_memmap(path, mode="r"))
    else:
        array = _read_matlab(path)
    if array.dtype.kind not in "fiub":
        raise FileError(path, f"it holds values of type {array.dtype}, not real numbers.")
    return array


def _read_matlab(path: Path) -> np.ndarray:
    from scipy.io import loadmat, matlab  # slow to import, and few studies need it

    with reading(path, "a MATLAB file", MAX_ARRAY_BYTES):
        if matlab.matfile_version(path)[0] == 2:
            raise FileError(path, "MATLAB v7.3 files are not read. Save it with the option '-v7'.")
        arrays = {
            name: value
            for name, value in loadmat(path).items()
            if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and sorted(value.shape)[-2] > 1
        }
    if len(arrays) != 1:
        raise FileError(path, f"it must hold exactly one table of numbers, but holds {some_of(arrays) or 'none'}.")
    return next(iter(arrays.values()))


def _text_only(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
    return names if names and any(character.isalpha() for character in names[0]) else None


def _mirrored_pairs(square: np.ndarray) -> np.ndarray:
    """2 x pairs: the values on each side of the diagonal, where both are known."""
    upper = np.triu_indices(len(square), 1)
    pairs = np.array([square[upper], square.T[upper]], float)
    return pairs[:, np.isfinite(pairs).all(0)]


def _is_symmetric(square: np.ndarray) -> bool:
    pairs = _mirrored_pairs(square)
    return pairs.size == 0 or bool(np.abs(pairs[0] - pairs[1]).max() <= SYMMETRY_TOLERANCE * np.ptp(pairs))


def _is_matrix(square: np.ndarray) -> bool:
    """A square table is connectivity if it is symmetric or has one value down its diagonal."""
    return _is_symmetric(square) or len(np.unique(np.diag(square))) == 1


def _is_ragged_matrix(values: np.ndarray) -> bool:
    """A matrix that has lost or gained rows or columns, which must not pass for signals."""
    side = min(values.shape)
    corners = (values[:side, :side], values[-side:, -side:])
    return any(_is_symmetric(corner) and len(np.unique(_mirrored_pairs(corner))) >= MIN_REGIONS for corner in corners)


def _connectivity(path: Path, values: np.ndarray) -> np.ndarray:
    if values.ndim == 2:
        values = values[None]
    elif values.shape[1] != values.shape[2]:
        if values.shape[0] != values.shape[1]:
            raise FileError(path, f"its matrices are {values.shape[1]} x {values.shape[2]}, not square.")
        values = np.moveaxis(values, 2, 0)  # MATLAB users keep steps last
    _check_size(path, values.shape[-1], len(values), MAX_STEPS, "step")
    matrices = np.where(np.isfinite(values), values, np.nan).astype(np.float32)
    upper = np.triu(np.ones(matrices.shape[1:], bool), 1)
    for step, matrix in enumerate(matrices, 1):
        filled = np.isfinite(matrix) & (matrix != 0)
        for half in (upper, upper.T):
            if not filled[half].any():  # only the other triangle was saved
                matrix[half] = matrix.T[half]
        if not _is_symmetric(matrix):
            which = f"the matrix of step {step}" if len(matrices) > 1 else "the matrix"
            raise FileError(path, f"{which} is not symmetric, so it is not undirected connectivity.")
        matrix[np.isnan(matrix.T)] = np.nan
        # Other tools write zeros for a region that has no data.
        absent = ~((filled | filled.T) & (upper | upper.T)).any(1)
        matrix[absent] = matrix[:, absent] = np.nan
    return matrices


def _signals(path: Path, table: NumberTable) -> Recording:
    values = np.where(np.isfinite(table.values), table.values, np.nan).astype(np.float64)
    transposed = _time_runs_along_rows(values)
    if transposed:
        values = np.ascontiguousarray(values.T)
    _check_size(path, values.shape[1], len(values), MAX_VOLUMES, "volume")
    return Recording(values, _text_only(table.row_names) if transposed else table.column_names, transposed)


def _time_runs_along_rows(values: np.ndarray) -> bool:
    """A row is a volume, unless the table is wide and changes more smoothly along its rows than down them."""
    if len(values) < MIN_REGIONS or values.shape[1] < 2 * len(values):
        return False
    along, down = (np.nan_to_num(np.abs(np.diff(values, axis=axis))).mean() for axis in (1, 0))
    return bool(along < 0.9 * down)


def _check_size(path: Path, regions: int, length: int, max_length: int, unit: str) -> None:
    if not MIN_REGIONS <= regions <= MAX_REGIONS:
        raise FileError(path, f"it has {count_of(regions, 'region')}; a study needs {MIN_REGIONS} to {MAX_REGIONS:,}.")
    if not 1 <= length <= max_length:
        raise FileError(path, f"it has {count_of(length, unit)}; a run needs 1 to {max_length:,}.")
