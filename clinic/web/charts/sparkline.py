"""Two weeks of slowdown in a few pixels. All have one scale, so that a flat one looks flat."""

from collections.abc import Sequence

from django.utils.safestring import SafeString, mark_safe

from medstate.overview import FORTNIGHT

_STEP_PX, _ZERO_PX, _PX_A_PERCENT = 9, 26, 0.5
_LOWEST, _HIGHEST = -20, 50


def sparkline(percents: Sequence[float | None]) -> SafeString:
    """Draw a bar for each day, or a cross where nothing was measured."""
    bars, crosses = "", ""
    for place, percent in enumerate(percents, FORTNIGHT - len(percents)):
        x = place * _STEP_PX + 4
        if percent is None:
            crosses += f"M{x - 2.5} {_ZERO_PX - 2.5}l5 5m0 -5l-5 5"
        else:
            rise = min(max(percent, _LOWEST), _HIGHEST) * _PX_A_PERCENT
            bars += f"M{x} {_ZERO_PX + 0.75 - min(rise, 0):.1f}v{-1.5 - abs(rise):.1f}"
    width = FORTNIGHT * _STEP_PX
    return mark_safe(  # it holds only numbers
        f'<svg class="spark" width="{width}" height="38" aria-hidden="true">'
        f'<path class="zero" d="M0 {_ZERO_PX}h{width}"/><path class="bars" d="{bars}"/>'
        f'<path class="crosses" d="{crosses}"/></svg>'
    )
