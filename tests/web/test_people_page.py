"""Duplicates, enrolment, look-up and deletion, in a real browser."""

import json
import unicodedata

import pytest

from tests.servers import eventually
from tests.support import astronaut, encoded, hopper
from tests.web.support import MARKUP, as_file, enrol, fits_its_window, press, says, text_of, upload


@pytest.fixture(autouse=True)
def grace(gallery):
    gallery.enroll(hopper(), MARKUP)


def retake():
    return encoded(hopper()[10:, 10:])


def look_up(page, person):
    page.get_by_role("link", name="Enrolled people").click()
    page.get_by_label("Id", exact=True).fill(person)
    page.keyboard.press("Enter")


def test_a_duplicate_appears_beside_the_applicant_preliminary_then_final(page, expect, gallery):
    gallery.enroll(astronaut(), "other")
    upload(page, retake())
    headings = page.locator("#decision").evaluate_handle("""node => {
        const seen = [];
        const note = ({ addedNodes }) => seen.push(addedNodes[0]?.querySelector("strong")?.textContent);
        new MutationObserver((changes) => changes.forEach(note)).observe(node, { childList: true });
        return seen;
    }""")
    press(page, "Search for duplicates")

    expect(page.locator("#decision")).to_contain_text("Final result")
    assert list(filter(None, headings.json_value())) == ["Preliminary result", "Match found"]
    expect(page.locator("#candidates")).to_contain_text("strangers would look this alike")
    expect(page.locator("#candidates .name")).to_have_text([MARKUP, "other"])
    expect(page.get_by_alt_text("The enrolled face")).to_have_count(2)
    expect(page.locator("#applicant image")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 640})
    assert fits_its_window(page)


def test_the_line_up_shows_the_photo_that_matched_and_not_the_newest(page, expect, gallery):
    matching = gallery.get(MARKUP).photos[0].photo_id
    gallery.enroll(astronaut(), MARKUP, if_enrolled="add", overrule=True)
    upload(page, retake())
    press(page, "Search for duplicates")

    expect(page.locator("#decision")).to_contain_text("Final result")
    expect(page.locator("#candidates img")).to_have_attribute("data-photo", matching)


def test_a_search_that_breaks_off_is_not_taken_for_a_final_one(page, expect):
    first = {"decision": "review", "candidates": [], "final": False, "gallery_photos": 2, "warnings": []}
    page.route("**/api/identify*", lambda route: route.fulfill(body=json.dumps(first) + "\n"))
    upload(page, encoded(hopper()))
    press(page, "Search for duplicates")

    expect(page.locator("#decision")).to_contain_text("broke off")


def test_a_photo_with_a_warning_never_shows_a_green_no_match(page, expect):
    upload(page, encoded(astronaut()[::3, ::3]))
    press(page, "Search for duplicates")

    expect(page.locator("#decision .banner.review")).to_contain_text("cannot rule out a match")


@pytest.mark.parametrize(
    ("photo", "answer"), [(retake, "Same person"), (lambda: encoded(astronaut()), "Unlike")]
)
def test_a_renewal_is_compared_with_its_id(page, expect, photo, answer):
    upload(page, photo())
    page.get_by_label("The applicant's id").fill(MARKUP)
    press(page, "Compare with this id")

    expect(page.locator("#decision strong")).to_have_text(answer)


def test_an_overrule_enrols_the_id_in_the_box_and_names_it_first(page, gallery):
    upload(page, retake())
    enrol(page, "mistyped")
    says(page.locator("#enrolment"), "mistyped was not enrolled")
    page.get_by_label("The applicant's id").fill("twin")
    press(page, "They are different people")
    says(page.locator("#question"), "Enrol this photo as twin?")
    assert list(gallery.ids()) == [MARKUP]

    press(page, "Enrol anyway")
    says(page.locator("#enrolment"), "Enrolled as twin")
    assert set(gallery.ids()) == {MARKUP, "twin"}


def test_replacing_under_a_mistyped_id_is_held_and_erases_nobody(page, expect, gallery):
    before = gallery.get(MARKUP)
    upload(page, encoded(astronaut()))
    enrol(page, MARKUP)
    press(page, "Replace their photos")

    says(page.locator("#enrolment"), "unlike the one enrolled")
    expect(page.locator("#candidates img")).to_be_visible()
    assert gallery.get(MARKUP) == before


def test_a_taken_id_changes_only_as_the_clerk_chooses(page, gallery):
    upload(page, retake())
    enrol(page, MARKUP)
    press(page, "Cancel")
    assert len(gallery.get(MARKUP).photos) == 1

    enrol(page, MARKUP)
    press(page, "Add this photo")
    says(page.locator("#enrolment"), f"Added to {MARKUP}")
    assert len(gallery.get(MARKUP).photos) == 2


def test_a_double_click_enrols_once_and_the_outcome_is_in_view(page, expect):
    sent = []
    page.set_viewport_size({"width": 1280, "height": 800})
    page.on("request", lambda request: "enroll" in request.url and sent.append(request))
    upload(page, encoded(astronaut()))
    page.get_by_label("The applicant's id").fill("eileen")
    page.get_by_role("button", name="Enrol", exact=True).dblclick()

    says(page.locator("#enrolment"), "Enrolled as eileen")
    expect(page.locator("#enrolment .message").first).to_be_in_viewport(ratio=1)
    assert len(sent) == 1


def test_an_outcome_that_comes_after_the_next_photo_is_not_lost(page):
    waiting = []
    page.route("**/api/enroll*", lambda route: waiting.append(route))
    upload(page, encoded(astronaut()))
    enrol(page, "eileen")
    eventually(lambda: page.title() and waiting)
    page.set_input_files("#file", as_file(retake(), "next.jpg"))
    says(page.locator("#file-name"), "next.jpg")
    waiting[0].continue_()

    says(page.locator("#recent"), "Enrolled as eileen")
    assert not text_of(page.locator("#enrolment"))


@pytest.mark.parametrize("lose", [lambda route: route.abort(), lambda route: route.fulfill(status=503)])
def test_an_answer_lost_after_the_commit_is_not_called_a_failure(page, gallery, lose):
    page.route("**/api/enroll*", lambda route: (route.fetch(), lose(route)), times=1)
    upload(page, encoded(astronaut()))
    enrol(page, "eileen")
    says(page.locator("#enrolment"), "this may have been saved")

    press(page, "Enrol")
    says(page.locator("#enrolment"), "This photo is enrolled as eileen")
    assert len(gallery.get("eileen").photos) == 1


@pytest.mark.parametrize("typed", [MARKUP + " ", unicodedata.normalize("NFD", MARKUP)])
def test_an_id_is_found_however_it_was_pasted(page, expect, typed):
    look_up(page, typed)

    expect(page.locator("#person h3")).to_have_text(MARKUP)


def test_a_person_is_picked_from_the_list_and_deleted_only_once_confirmed(page, expect, gallery):
    page.get_by_role("link", name="Enrolled people").click()
    expect(page.locator("#gallery-size")).to_have_text("1 person · 1 photo")
    press(page, MARKUP)
    page.get_by_text("History").click()
    expect(page.locator(".history")).to_contain_text("enroll")

    press(page, "Delete this person")
    says(page.locator("#question h2"), f"Delete {MARKUP}?")
    page.keyboard.press("Enter")  # Cancel has the focus
    expect(page.locator("#question")).to_be_hidden()
    assert MARKUP in gallery

    press(page, "Delete this person")
    press(page, "Delete")
    expect(page.locator("#person")).to_contain_text("Deleted")
    expect(page.locator("#people-list li")).to_have_count(0)
    assert MARKUP not in gallery


def test_a_face_enrolled_elsewhere_is_never_deleted_unseen(page, expect, gallery):
    look_up(page, MARKUP)
    expect(page.locator("#person img")).to_have_count(1)
    gallery.enroll(retake(), MARKUP, if_enrolled="add")
    press(page, "Delete this person")
    expect(page.locator("#question img")).to_have_count(2)

    gallery.enroll(astronaut(), MARKUP, if_enrolled="add", overrule=True)
    press(page, "Delete")
    expect(page.locator("#question")).to_contain_text("have just been changed")
    expect(page.locator("#question img")).to_have_count(3)
    assert MARKUP in gallery


def test_one_photo_is_removed_alone(page, gallery):
    kept = gallery.enroll(retake(), MARKUP, if_enrolled="add").photo_id
    look_up(page, MARKUP)
    page.get_by_role("button", name="Remove this photo").first.click()
    press(page, "Remove")

    says(page.locator("#person"), "The photo was removed")
    assert [photo.photo_id for photo in gallery.get(MARKUP).photos] == [kept]


def test_a_slow_look_up_or_deletion_shows_that_it_is_under_way(page):
    look_up(page, MARKUP)
    press(page, "Delete this person")
    page.route("**/api/person*", lambda route: route.request.method == "GET" and route.continue_())
    press(page, "Delete")
    says(page.locator("#person"), "Deleting…")

    page.route("**/api/person*", lambda route: None)
    press(page, "Look up")
    says(page.locator("#person"), "Looking up…")
