"""The shares of the eyes, the mouth and the face that are hidden.

The standard counts pixels in a segmentation. passframe has none, so it estimates each share from the
covering checks: how surely a covering is there, times what such a covering usually hides.
"""

from passframe.common.report import Report
from passframe.services.analyzer.judge import FAIL_SCORE, PASS_SCORE

# For each component, the share that each covering hides. They are rounded from the values that OFIQ's
# conformance table gives for photos with sunglasses, glasses, a mask and a head covering. It has no photo
# of hair or glare over the eyes; those count as frames do.
_HIDDEN = {
    "EyesVisible": {"dark_lenses": 1.0, "frame_over_eyes": 0.4, "hair_over_eyes": 0.4, "lens_flash": 0.4},
    "MouthOcclusionPrevention": {"face_covered": 1.0},
    "FaceOcclusionPrevention": {"face_covered": 0.7, "dark_lenses": 0.2, "heavy_frames": 0.1},
    "NoHeadCoverings": {"head_covering": 0.45},
}


def occlusion_values(report: Report) -> dict[str, float]:
    """A component is absent if any check that it rests on was not assessed."""
    values = {}
    for component, hidden in _HIDDEN.items():
        shares = [
            share * _presence(score)
            for check, share in hidden.items()
            if (score := report.finding(check).score) is not None
        ]
        if len(shares) == len(hidden):
            values[component] = max(shares)
    return values


def _presence(score: float) -> float:
    """0 where the check passes, rising across its review band to 1."""
    risen = (PASS_SCORE - score) / (PASS_SCORE - FAIL_SCORE)
    return min(max(risen, 0.0), 1.0)
