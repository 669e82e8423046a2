import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.peers.mosip import request
from passframe.mosip import messages
from passframe.mosip.dispatcher import must_follow
from passframe.mosip.messages import RequestError
from tests.mosip.support import identify

KEYS = ["id", "version", "requestId", "requesttime", "referenceId", "referenceURL", "gallery", "flags"]
INNER_KEYS = ["referenceIds", "referenceId", "maxResults", "targetFPIR"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda values: st.lists(values) | st.dictionaries(st.sampled_from(INNER_KEYS), values),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(KEYS), JSON, max_size=2))
def test_any_value_is_parsed_or_gets_a_well_formed_failure(changes):
    fields = messages.fields_of(json.dumps(identify("A") | changes).encode())
    try:
        assert messages.parse(fields).request_id == fields["requestId"]
    except RequestError as error:
        answer = json.loads(messages.failure(fields, error.reason))
        assert all(isinstance(value, str) for value in answer.values())


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"maxResults": "1", "targetFPIR": "30"}, (1, 0.001)),
        ({"maxResults": "", "targetFPIR": None, "other": []}, (None, None)),
        ({"targetFPIR": 150}, (None, 1e-15)),
    ],
)
def test_flags_are_read(flags, expected):
    parsed = messages.parse(identify("A", flags=flags))

    assert (parsed.max_results, parsed.false_alarm_rate) == expected


@pytest.mark.parametrize(
    "flags", [{"maxResults": "0"}, {"maxResults": "ten"}, {"targetFPIR": "0"}, {"targetFPIR": 151}]
)
def test_a_flag_out_of_range_is_a_bad_structure(flags):
    with pytest.raises(RequestError, match="BAD_GALLERY_OR_FLAGS"):
        messages.parse(identify("A", flags=flags))


@pytest.mark.parametrize("time", ["2026-02-30T00:00:00.000Z", "2026-02-03", 1_700_000_000])
def test_a_time_must_be_one(time):
    with pytest.raises(RequestError, match="BAD_TIME"):
        messages.parse(request("ping", requesttime=time))


def test_a_list_of_nulls_means_the_whole_gallery():
    assert messages.parse(identify("A", [None])).gallery == ()


def test_only_searches_and_inserts_of_other_ids_overtake():
    sent = {
        "insert A": request("insert", referenceId="A", referenceURL="url"),
        "insert B": request("insert", referenceId="B", referenceURL="url"),
        "identify": identify("C"),
        "delete": request("delete", referenceId="D"),
    }

    free = {
        (later, earlier)
        for later, earlier in itertools.product(sent, repeat=2)
        if not must_follow(messages.parse(sent[later]), messages.parse(sent[earlier]))
    }

    assert free == {
        ("insert A", "insert B"),
        ("insert B", "insert A"),
        *((later, "identify") for later in ("insert A", "insert B", "identify")),
    }
