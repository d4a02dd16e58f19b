"""Draws an atlas off-screen with VTK. Without an OpenGL driver this crashes: use `RendererProcess`."""

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401 - registers the OpenGL classes
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import reference, vtkUnsignedCharArray
from vtkmodules.vtkCommonDataModel import vtkPolyData, vtkStaticCellLocator
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkRenderer, vtkRenderWindow

from tgal_engine.data.regions import Regions
from tgal_engine.data.volume import LabelVolume
from tgal_engine.scene.anatomy import Anatomy
from tgal_engine.scene.shot import Shot
from tgal_engine.scene.surfaces import CORE, Mesh, build_surfaces

CORE_COLOUR = (70, 74, 82)
FRAME_MARGIN = 1.16
OUTLINE_WIDTH = 0.008  # of the picture's half height


class BrainRenderer:
    def __init__(self, volume: LabelVolume | None, regions: Regions) -> None:
        self._window = vtkRenderWindow()
        self._window.SetOffScreenRendering(True)
        self._window.SetMultiSamples(0)
        self._window.SetNumberOfLayers(2)
        if hasattr(self._window, "SetConnectContextToNSView"):
            self._window.SetConnectContextToNSView(False)
        self._scene, self._front = vtkRenderer(), vtkRenderer()
        self._front.SetLayer(1)
        self._front.SetActiveCamera(self._scene.GetActiveCamera())
        self._window.AddRenderer(self._scene)
        self._window.AddRenderer(self._front)
        self._brain = _add_actor(self._scene)
        self._selected, self._outline = _add_actor(self._front), _add_actor(self._front)
        self._outline.GetProperty().LightingOff()
        self._outline.GetProperty().BackfaceCullingOff()
        self._outline.GetProperty().FrontfaceCullingOn()

        self._surfaces = build_surfaces(Anatomy.of(volume, regions) if volume else Anatomy.of_spheres(regions))
        self._shell = self._surfaces.shell.polydata()
        self._brain.GetMapper().SetInputData(self._shell)
        self._locator = vtkStaticCellLocator()
        self._locator.SetDataSet(self._shell)
        self._locator.BuildLocator()
        points = self._surfaces.shell.points
        self._centre, self._size = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0)
        self._distance = 2 * float(self._size.max())
        self._colours = np.empty(0)

    def render(self, shot: Shot) -> np.ndarray:
        """Height x width x 3 bytes, top row first."""
        self._aim(shot)
        if not np.array_equal(shot.colours, self._colours):
            self._colours = shot.colours
            by_point = np.vstack([shot.colours, CORE_COLOUR]).astype(np.uint8)[self._surfaces.shell_rows]
            self._shell.GetPointData().SetScalars(numpy_to_vtk(by_point, deep=True))
        self._show_selected(shot)
        self._scene.SetBackground(np.divide(shot.background, 255))
        self._window.SetSize(shot.width, shot.height)
        self._window.Render()
        pixels = vtkUnsignedCharArray()
        self._window.GetPixelData(0, 0, shot.width - 1, shot.height - 1, 1, pixels, 0)
        return vtk_to_numpy(pixels).reshape(shot.height, shot.width, 3)[::-1].copy()

    def pick(self, shot: Shot, x: float, y: float) -> int | None:
        """The row of the region under a pixel of that shot."""
        right, up, towards = shot.camera.basis()
        scale = 2 * self._half_height(shot) / shot.height
        point = self._centre + scale * ((x - shot.width / 2) * right + (shot.height / 2 - y) * up)
        ends = point + self._distance * towards, point - self._distance * towards
        cell = reference(0)
        if not self._locator.IntersectWithLine(*ends, 0.0, reference(0.0), [0.0] * 3, [0.0] * 3, reference(0), cell):
            return None
        row = int(self._surfaces.shell_rows[self._surfaces.shell.triangles[cell.get(), 0]])
        return None if row == CORE else row

    def _half_height(self, shot: Shot) -> float:
        """Fits the ellipsoid around the brain, so that the picture stays filled as it turns."""
        across, upward, _ = np.linalg.norm(shot.camera.basis() * self._size / 2, axis=1)
        return float(FRAME_MARGIN * max(upward, across * shot.height / shot.width) / shot.camera.zoom)

    def _aim(self, shot: Shot) -> None:
        _, up, towards = shot.camera.basis()
        camera = self._scene.GetActiveCamera()
        camera.ParallelProjectionOn()
        camera.SetParallelScale(self._half_height(shot))
        camera.SetFocalPoint(self._centre)
        camera.SetPosition(self._centre + self._distance * towards)
        camera.SetViewUp(up)
        camera.SetClippingRange(self._distance / 4, 2 * self._distance)

    def _show_selected(self, shot: Shot) -> None:
        mesh = None if shot.selected is None else self._surfaces.regions.get(shot.selected)
        self._front.SetDraw(mesh is not None)
        if mesh is not None:
            # The outline is the far side of a slightly swollen copy.
            swollen = mesh.points + OUTLINE_WIDTH * self._half_height(shot) * mesh.normals
            self._selected.GetMapper().SetInputData(mesh.polydata())
            self._outline.GetMapper().SetInputData(Mesh(swollen, mesh.normals, mesh.triangles).polydata())
            self._selected.GetProperty().SetColor(shot.colours[shot.selected] / 255)
            self._outline.GetProperty().SetColor(np.divide(shot.outline, 255))


def _add_actor(renderer: vtkRenderer) -> vtkActor:
    mapper, actor = vtkPolyDataMapper(), vtkActor()
    mapper.SetInputData(vtkPolyData())
    actor.SetMapper(mapper)
    surface = actor.GetProperty()
    surface.SetAmbient(0.4)
    surface.SetDiffuse(0.62)
    surface.BackfaceCullingOn()
    renderer.AddActor(actor)
    return actor
