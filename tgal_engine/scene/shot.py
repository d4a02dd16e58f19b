"""What one picture of the brain shows. World axes are NIfTI's: right, anterior, dorsal."""

from dataclasses import dataclass, replace

import numpy as np

Rgb = tuple[int, int, int]
ZOOM_RANGE = (0.4, 8.0)


@dataclass(frozen=True)
class Camera:
    azimuth: float = 62.0  # degrees around the dorsal axis, from the nose towards the left side
    elevation: float = 32.0
    zoom: float = 1.0

    def basis(self) -> np.ndarray:
        """Rows are the screen's right, the screen's up, and the direction towards the viewer."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        towards = np.array([-np.sin(turn) * np.cos(tilt), np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        right = np.array([-np.cos(turn), -np.sin(turn), 0])
        return np.array([right, np.cross(towards, right), towards])

    def turned(self, around: float, up: float) -> "Camera":
        elevation = float(np.clip(self.elevation + up, -90, 90))
        return replace(self, azimuth=(self.azimuth + around) % 360, elevation=elevation)

    def zoomed(self, factor: float) -> "Camera":
        return replace(self, zoom=float(np.clip(self.zoom * factor, *ZOOM_RANGE)))


@dataclass(frozen=True, eq=False)
class Shot:
    width: int
    height: int
    camera: Camera
    colours: np.ndarray  # N x 3 bytes, one colour for each row of the regions
    background: Rgb = (255, 255, 255)
    selected: int | None = None  # a row, drawn in front of the rest so that deep regions show
    outline: Rgb = (0, 0, 0)
