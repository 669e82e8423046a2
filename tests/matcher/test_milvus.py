"""Where a Milvus gallery differs from a folder."""

import pytest

from passframe import Gallery
from passframe.common.errors import BadInputError, SetupError
from tests.matcher.faces import collins, grace
from tests.servers import Served


def test_what_milvus_cannot_promise_is_refused_or_said(milvus):
    gallery = Gallery(milvus())
    gallery.enroll(grace(), "hopper")

    assert gallery.enroll(grace(), "again", unless_duplicate=True).status == "held"
    with pytest.raises(SetupError, match="Copy it to a folder"):
        gallery.reencode("eigenface-classic")
    assert list(gallery.ids()) == ["hopper"]
    assert not gallery.delete("hopper").erased


def test_two_matchers_serve_one_collection(milvus):
    uri = milvus()
    with Served("detector", "matcher", "--gallery", uri, "--workers=1") as served:
        one, other = Gallery(matcher=served.address["matcher"]), Gallery(uri)
        one.enroll(grace(), "hopper")
        other.enroll(collins(), "collins")

        assert one.identify(collins(60)) == other.identify(collins(60))
        assert [candidate.id for candidate in one.identify(collins(60)).candidates] == ["collins", "hopper"]
        assert served.metric("matcher", "passframe_gallery_people") == 2


@pytest.mark.parametrize("path", ["/a/b/c", "/no-dashes"])
def test_a_malformed_uri_is_refused(milvus, path):
    with pytest.raises(BadInputError, match="Milvus URI"):
        Gallery(milvus() + path).stats()


def test_a_password_in_the_uri_is_refused_without_being_repeated(milvus):
    with pytest.raises(BadInputError, match="PASSFRAME_MILVUS_TOKEN") as refusal:
        Gallery(milvus().replace("//", "//user:secret@")).stats()

    assert "secret" not in str(refusal.value)
