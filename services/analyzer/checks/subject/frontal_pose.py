"""Yaw, pitch and roll against the profile's limits (Storer et al., section 2.2.1)."""

from dataclasses import replace

from passframe.common.arrays import Pixels
from passframe.common.boosting import Pool
from passframe.common.profile import Profile
from passframe.common.report import Outcome
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.blind_spots import EYES, MOUTH
from passframe.services.analyzer.check import Part, Reading, Readings, check
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.features import (
    face_gradients,
    mesh_activations,
    mesh_shape,
)
from passframe.services.analyzer.checks.subject.patches import face_patch, shrunk
from passframe.services.analyzer.checks.subject.pose_prior import pose_priors
from passframe.services.analyzer.checks.subject.readers import Boost, Folded, Probe, Reader, Sided
from passframe.services.analyzer.sitter import Sitter

# Each pair is for a negative angle and for a positive one. Left and right are the sitter's own.
_TURN = (
    Advice("turn_left", "Head turned", "Turn a little to your left, to face the camera."),
    Advice("turn_right", "Head turned", "Turn a little to your right, to face the camera."),
)
_NOD = (
    Advice("raise_chin", "Chin down", "Raise your chin, and keep the camera at eye level."),
    Advice("lower_chin", "Chin up", "Lower your chin, and keep the camera at eye level."),
)
_TILT = (
    Advice(
        "tilt_left", "Head tilted", "Tilt your head towards your left shoulder, until your eyes are level."
    ),
    Advice(
        "tilt_right", "Head tilted", "Tilt your head towards your right shoulder, until your eyes are level."
    ),
)
_ON_ITS_SIDE = (
    Advice(
        "rotate_clockwise",
        "Photo on its side",
        "The photo is on its side. Turn it a quarter turn clockwise.",
        Remedy.RESEND,
    ),
    Advice(
        "rotate_anticlockwise",
        "Photo on its side",
        "The photo is on its side. Turn it a quarter turn anticlockwise.",
        Remedy.RESEND,
    ),
)
_UPSIDE_DOWN = Advice(
    "upside_down", "Photo upside down", "The photo is upside down. Turn it half a turn.", Remedy.RESEND
)

_ROLL_UNCERTAINTY = 0.5  # degrees: the spread against London's marked eye corners
_SURE = 2.5  # errors past the limit: any less may be a face's build, and must not fail it
_LYING_DOWN = 60  # degrees of roll: past this it is the photo that is turned, not the head


def _centred(sitter: Sitter) -> Pixels:
    return shrunk(face_patch(sitter), 2)


def _shifted(sitter: Sitter) -> Pixels:
    return shrunk(face_patch(sitter, shift=24), 2)


YAW: Ensemble[Sitter] = Ensemble(
    "yaw",
    {
        "boosted_centred": Sided(_centred, Pool.HAAR),
        "boosted_shifted": Boost(_shifted, Pool.HAAR),
        "boosted_mirror_averaged": Folded(_centred, Pool.ORIENTATIONS),
        "mesh_fit": Reader(lambda sitter: sitter.face.pose.yaw),
        "mesh_shape": Probe(mesh_shape, penalty=0.01),
        "mesh_network": Probe(mesh_activations, penalty=1),
        "gradients": Probe(face_gradients, penalty=2),
    },
)
PITCH: Ensemble[Sitter] = Ensemble(
    "pitch",
    {
        "boosted_up": Boost(_centred, Pool.HAAR),
        "boosted_down": Boost(_centred, Pool.HAAR, sign=-1),
        "mesh_fit": Reader(lambda sitter: sitter.face.pose.pitch),
        "mesh_shape": Probe(mesh_shape, penalty=0.01),
        "mesh_network": Probe(mesh_activations, penalty=1),
        "gradients": Probe(face_gradients, penalty=2),
    },
)


@check("Head pose", Part.POSE, {"yaw": _TURN, "pitch": _NOD, "roll": _TILT}, needs=(EYES, MOUTH))
def frontal_pose(sitter: Sitter, profile: Profile) -> Readings:
    roll = sitter.face.pose.roll
    if abs(roll) > _LYING_DOWN:
        advice = _UPSIDE_DOWN if abs(roll) > 135 else _ON_ITS_SIDE[roll > 0]
        return {"roll": Reading(roll, _ROLL_UNCERTAINTY, advice=advice)}
    return {
        "yaw": _angle(YAW, sitter, profile),
        "pitch": _angle(PITCH, sitter, profile),
        "roll": Reading(roll, _ROLL_UNCERTAINTY),
    }


def _angle(ensemble: Ensemble[Sitter], sitter: Sitter, profile: Profile) -> Reading:
    landmarks = sitter.face.landmarks is not None
    reading = ensemble.read(sitter, landmarks=landmarks)
    if not landmarks:  # pixels alone read so roughly that the prior would pass a turned head
        return reading
    prior = pose_priors()[ensemble.name]
    excess = -profile.rule(frontal_pose.name, ensemble.name).limit.margin(reading.value)
    members = {name: (prior.posterior_mean(own), weight) for name, (own, weight) in reading.members.items()}
    worst = Outcome.FAIL if excess > _SURE * prior.error else Outcome.REVIEW
    return replace(reading, estimate=prior.posterior_mean(reading.value), members=members, worst=worst)
