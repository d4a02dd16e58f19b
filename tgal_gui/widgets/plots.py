"""pyqtgraph, set up the same way for every plot."""

import pyqtgraph

from tgal_gui.theme import current_theme


def new_plot() -> pyqtgraph.PlotWidget:
    """Without pyqtgraph's menus: its SVG exporter raises on curves and images."""
    plot = pyqtgraph.PlotWidget(enableMenu=False)
    plot.hideButtons()
    plot.getPlotItem().hide()  # until it has something to show
    plot.setBackground(current_theme().card)
    plot.setMinimumSize(70, 70)
    for side in ("left", "bottom"):
        plot.getAxis(side).setStyle(tickLength=0, hideOverlappingLabels=False)
        plot.getAxis(side).enableAutoSIPrefix(False)
    return plot


def restyle(plot: pyqtgraph.PlotWidget, line_scale: float, *more_axes: pyqtgraph.AxisItem) -> None:
    theme = current_theme()
    plot.setBackground(theme.card)
    for axis in (plot.getAxis("left"), plot.getAxis("bottom"), *more_axes):
        axis.setPen(theme.line, width=line_scale)
        axis.setTextPen(theme.muted)
