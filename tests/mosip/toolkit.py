"""The 32 ABIS cases of MOSIP's compliance toolkit, replayed with its own ways of spoiling a request.

Each case yields pairs of a request and the expected outcome. Its data is replaced by public-domain faces.
"""

import re
from email.utils import formatdate

from examples.peers.mosip import new_key
from tests.mosip.support import face, identify


def _misspelt(key):
    return lambda message: {f"{name}XXX" if name == key else name: value for name, value in message.items()}


def _with(**fields):
    return lambda message: message | fields


def _url_with(old, new):
    return lambda message: message | {"referenceURL": message["referenceURL"].replace(old, new, 1)}


# How a request is spoilt, the failure that is due, and the case's number on an insert and on an identify.
_SPOILT = [
    (_with(newUnknownValue="anything"), 4, 3002, 3019),
    (_misspelt("referenceId"), 5, 3003, 3020),
    (_misspelt("requestId"), 6, 3004, 3021),
    (_url_with("datashare", "datashare1"), 7, 3005, None),
    (_url_with("/", ":"), 7, 3006, None),
    (_misspelt("referenceURL"), 8, 3007, None),
    (_misspelt("requesttime"), 9, 3008, 3022),
    (_misspelt("version"), 13, 3011, 3023),
    (_with(id="abis.invalid.id"), 14, 3012, 3024),
    (_with(requesttime=formatdate(usegmt=True)), 15, 3013, 3025),
]


def _spoilt_insert(spoil, failure):
    return lambda site: [(spoil(site.insert("A")), failure)]


def _spoilt_identify(spoil, failure):
    return lambda site: [(spoil(identify("A")), failure)]


def _inserted(site, **people):
    return [(site.insert(id, face(person)), "ok") for id, person in people.items()]


def _refused(change, failure):
    return lambda site: [(site.insert("A", change(face("grace"))), failure)]


def _token(expires):
    def case(site):
        yield site.insert("A"), "ok"
        sign_ins = site.share.sign_ins
        if expires:
            site.share.token = None
        yield site.insert("B"), "ok"
        assert site.share.sign_ins == sign_ins + expires

    return case


CASES = {
    3000: lambda site: _inserted(site, A="grace"),
    3001: lambda site: _inserted(site, A="grace", B="eileen"),
    **{number: _spoilt_insert(spoil, failure) for spoil, failure, number, _ in _SPOILT},
    **{number: _spoilt_identify(spoil, failure) for spoil, failure, _, number in _SPOILT if number},
    3009: lambda site: [
        (site.insert("A"), "ok"),
        (site.insert("A"), 10),
        (site.insert("A", face("eileen")), 10),
    ],
    3010: _refused(lambda xml: re.sub(rb"<BDB>.*</BDB>", b"<BDB></BDB>", xml), 11),
    3014: _refused(lambda xml: re.sub(rb"(?s)<BIR>.*?</BIR>", b"<Stray/>", xml), 16),
    3015: lambda site: [(site.insert("A", uses=0), 17)],
    3016: _refused(lambda xml: xml.replace(b">Face<", b">Iris<"), 11),
    3017: lambda site: [(site.insert("A", key=new_key()), 11)],
    3018: lambda site: [
        *_inserted(site, A="grace", B="grace", C="eileen", unlisted="grace"),
        (identify("A", "ABC"), ["B"]),
    ],
    3026: lambda site: [*_inserted(site, A="grace", B="grace"), (identify("B"), ["A"])],
    3027: lambda site: [
        *_inserted(site, A="grace", B="grace", C="grace", D="grace", E="grace", F="eileen"),
        (identify("B", "ABCDEF"), ["A", "C", "D", "E"]),
    ],
    3028: lambda site: [*_inserted(site, A="grace"), (identify("A", "BCD"), 12)],
    3029: lambda site: [
        *_inserted(site, A="grace", B="eileen", C="grace", unlisted="eileen"),
        (identify("B", "ABC"), []),
    ],
    3030: _token(expires=False),
    3031: _token(expires=True),
}


def check_form(request, answer):
    """What the toolkit's JSON schemas ask of an answer, and that it answers this request."""
    extra = {"1": {"candidateList"} if request["id"].endswith("identify") else set(), "2": {"failureReason"}}
    assert answer.keys() == {"id", "requestId", "responsetime", "returnValue"} | extra[answer["returnValue"]]
    assert (answer["id"], answer["requestId"]) == (request["id"], request.get("requestId", ""))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", answer["responsetime"])
    assert isinstance(answer.get("failureReason", ""), str)
    if listed := answer.get("candidateList"):
        assert listed["count"] == str(len(listed["candidates"]))
        for candidate in listed["candidates"]:
            assert candidate.keys() == {"referenceId", "analytics", "modalities"}
            [modality] = candidate["modalities"]
            assert modality == {"biometricType": "FID", "analytics": candidate["analytics"]}
            assert candidate["analytics"]["confidence"].isdigit()
            assert candidate["analytics"]["internalScore"].isdigit()
