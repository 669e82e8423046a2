"""The analyzer: a detection and a profile in, findings and a verdict out."""

from dataclasses import replace
from functools import partial

from passframe.common.blas import one_blas_thread
from passframe.common.detection import Detection, DetectOptions, FaceSource, Photo
from passframe.common.face import Face
from passframe.common.language import DEFAULT_LANGUAGE, translator
from passframe.common.profile import Profile
from passframe.common.profiles import DEFAULT_PROFILE, builtin_profile
from passframe.common.quality import Quality
from passframe.common.release import release
from passframe.common.report import Finding, Outcome, Readiness, Report
from passframe.common.stages import stage
from passframe.services.analyzer.advice import NO_FACE, WAIVED
from passframe.services.analyzer.check import Check
from passframe.services.analyzer.checks.frame.single_face import single_face
from passframe.services.analyzer.checks.subject.frontal_pose import frontal_pose
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.problems import mended_by_cropping, ordered_problems
from passframe.services.analyzer.quality.assessment import quality_of
from passframe.services.analyzer.readiness import readiness_of
from passframe.services.analyzer.registry import CHECKS
from passframe.services.analyzer.sitter import Sitter


class Analyzer:
    def __init__(self, detector: FaceSource) -> None:
        self._detector = detector

    def check(
        self,
        photo: Photo,
        profile: Profile,
        options: DetectOptions = DetectOptions(),
        lang: str = DEFAULT_LANGUAGE,
    ) -> Report:
        return analyze(self._detector.detect(photo, options), profile, lang)

    def analyze(self, detection: Detection, profile: Profile, lang: str = DEFAULT_LANGUAGE) -> Report:
        return analyze(detection, profile, lang)

    def quality(self, photo: Photo, options: DetectOptions = DetectOptions()) -> Quality:
        return assess_quality(self._detector.detect(photo, options))


def assess_quality(detection: Detection) -> Quality:
    report = analyze(detection, builtin_profile(DEFAULT_PROFILE))
    with stage("quality"), one_blas_thread():
        return quality_of(detection, report)


def analyze(detection: Detection, profile: Profile, lang: str = DEFAULT_LANGUAGE) -> Report:
    judge = Judge(profile, translator(lang))
    with stage("checks"), one_blas_thread():
        sitter = Sitter.of(detection) if detection.face else None
        findings = tuple(_finding(judge, check, sitter) for check in CHECKS.values())
        readiness = (
            readiness_of(sitter, profile, findings, partial(_finding, judge)) if sitter else Readiness.RETAKE
        )
    if readiness is Readiness.ONCE_CROPPED and not detection.frame.is_crop:
        findings = mended_by_cropping(findings)
    return Report(
        profile.name,
        profile.version,
        detection.source,
        detection.frame,
        _as_judged(detection.face, findings) if detection.face else None,
        findings,
        ordered_problems(findings) if sitter else (single_face.name,),
        release(),
        detection.photo_sha256,
        profile.rules_sha256,
        lang,
        readiness,
        profile.for_children,
    )


def _finding(judge: Judge, check: Check, sitter: Sitter | None) -> Finding:
    if check.name in judge.profile.waived:
        return judge.unassessed(check, WAIVED, required=False)
    if sitter is None:
        return judge.conclude(check, {"faces": 0} if check is single_face else NO_FACE)
    finding = judge.finding(check, sitter)
    if finding.outcome is Outcome.PASS:
        for need in check.needs:
            if why := need(sitter):
                return judge.unassessed(check, why)
    return finding


def _as_judged(face: Face, findings: tuple[Finding, ...]) -> Face:
    """With the fused angles in place of the detector's rougher ones, so that a report has one pose."""
    measures = next(finding.measures for finding in findings if finding.check == frontal_pose.name)
    angles = {measure.name: measure.value for measure in measures if measure.value is not None}
    return replace(face, pose=replace(face.pose, **angles)) if face.landmarks else face
