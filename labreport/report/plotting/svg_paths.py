"""Shorten SVG path data. WeasyPrint's painting time is proportional to the number of points in a path."""

import re

Segment = tuple[str, list[complex]]
"""An absolute path command and its points, each as x + yj."""

TOLERANCE = 0.04
"""The largest permitted displacement of a curve, in points: a third of a dot at 600 dpi."""
SAMPLE_PARAMETERS = (1 / 3, 2 / 3)


def simplify_path(path_data: str) -> str:
    """Drop zero-length lines, and merge pairs of curves that one cubic curve follows within `TOLERANCE`.

    `path_data` must use only the absolute commands M, L, Q, C and Z, with one segment for each command.
    """
    segments: list[Segment] = []
    position = 0j
    previous_curve: list[complex] | None = None
    for command, points in _parse_segments(path_data):
        if command == "L" and points == [position] and segments[-1][0] == "M":
            continue
        curve = [position, *points] if command in "QC" else None
        merged = _merge_curves(previous_curve, curve) if previous_curve and curve else None
        if merged:
            segments[-1] = ("C", merged[1:])
            previous_curve = None
        else:
            segments.append((command, points))
            previous_curve = curve
        # Z has no points, and returns to the start of the subpath.
        position = points[-1] if points else next(start[0] for name, start in reversed(segments) if name == "M")
    return " ".join(map(_format_segment, segments))


def _parse_segments(path_data: str) -> list[Segment]:
    segments = []
    for command, arguments in re.findall("([A-Z])([^A-Z]*)", path_data.upper()):
        numbers = list(map(float, arguments.split()))
        segments.append((command, list(map(complex, numbers[::2], numbers[1::2]))))
    return segments


def _format_segment(segment: Segment) -> str:
    command, points = segment
    return " ".join([command, *[f"{point.real:.2f} {point.imag:.2f}" for point in points]])


def _merge_curves(first: list[complex], second: list[complex]) -> list[complex] | None:
    """Return the control points of a cubic curve whose two halves are `first` and `second`, if there is one."""
    start = first[0]
    end = second[-1]
    # A curve of degree n starts with the velocity n * (P1 - P0), and the merged curve moves twice as fast.
    start_control = start + 2 * (len(first) - 1) / 3 * (first[1] - start)
    end_control = end + 2 * (len(second) - 1) / 3 * (second[-2] - end)
    merged = [start, start_control, end_control, end]
    if abs(_evaluate_curve(merged, 0.5) - first[-1]) > TOLERANCE:
        return None
    for offset, half in enumerate([first, second]):
        for t in SAMPLE_PARAMETERS:
            if abs(_evaluate_curve(merged, (offset + t) / 2) - _evaluate_curve(half, t)) > TOLERANCE:
                return None
    return merged


def _evaluate_curve(points: list[complex], t: float) -> complex:
    """Return the point at the parameter `t` of the quadratic or cubic Bézier curve with these control points."""
    s = 1 - t
    if len(points) == 3:
        return s * s * points[0] + 2 * s * t * points[1] + t * t * points[2]
    return s * s * s * points[0] + 3 * s * t * (s * points[1] + t * points[2]) + t * t * t * points[3]
