import pytest

from passframe import PassframeError, Subject
from passframe.common import records
from passframe.common.record import Declared
from tests.records.samples import thumbnail
from tests.support import encoded


def small(id, codec="jpeg", **fields):
    declared = Declared(codec=codec, width=24, height=32, subject=Subject(id=id, **fields))
    return records.write(
        "dicom", declared, encoded(thumbnail()) if codec == "jpeg" else thumbnail().tobytes()
    )


def reason(call, *arguments, **options):
    with pytest.raises(PassframeError) as raised:
        call(*arguments, **options)
    return raised.value.reason
