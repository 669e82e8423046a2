"""The officer's queue, in a real browser."""

import pytest

from tests.matcher.faces import collins
from tests.support import astronaut, encoded, hopper
from tests.web.support import MARKUP, enrol, fits_its_window, press, says, upload


@pytest.fixture
def queue(page, expect, gallery):
    """Two open cases, of which the first is on the screen."""
    for person, photo in {
        MARKUP: hopper(),
        "grace": hopper()[9:],
        "a": astronaut(),
        "b": astronaut()[9:],
    }.items():
        gallery.enroll(photo, person)
    gallery.duplicates()
    page.get_by_role("link", name="Cases").click()
    expect(page.locator("#queue li")).to_have_count(2)
    expect(page.locator("#case-faces image")).to_have_count(2)
    return page


def shown_ids(page):
    page.wait_for_selector("#case-faces image")
    return page.locator("#case-faces .name").all_inner_texts()


def test_both_faces_zoom_and_move_together(queue):
    def views():
        return [face.get_attribute("viewBox") for face in queue.locator("#case-faces svg").all()]

    seen = [views()]
    for key in ("+", "ArrowUp"):
        queue.keyboard.press(key)
        seen.append(views())
    queue.locator("#case-faces svg").first.dispatch_event("wheel", {"deltaY": -1})
    seen.append(views())

    assert all(first == second for first, second in seen)
    assert len({first for first, _ in seen}) == 4
    queue.set_viewport_size({"width": 360, "height": 640})
    assert fits_its_window(queue)


def test_the_queue_is_worked_to_its_end_by_keyboard(queue, gallery):
    first = shown_ids(queue)
    queue.keyboard.press("j")
    second = shown_ids(queue)
    queue.keyboard.press("n")
    queue.keyboard.type("sisters, d and s")  # letters in the note decide nothing
    queue.keyboard.press("Enter")
    queue.keyboard.press("d")
    says(queue.locator("#case-outcome"), "are different people")
    assert shown_ids(queue) == first != second

    queue.keyboard.press("s")
    for key in ("Tab", "Tab", "Enter"):  # past Cancel and Record, to the merge into the first id
        queue.keyboard.press(key)
    says(queue.locator("#case-about"), "No case is waiting")
    assert set(gallery.ids()) == {first[0], *second}
    assert [case.note for case in gallery.cases("different_people")] == ["sisters, d and s"]
    assert gallery.duplicates() == []


def test_a_referred_application_is_enrolled_once_an_officer_clears_it(page, gallery):
    gallery.enroll(hopper(), "grace")
    upload(page, encoded(hopper()[9:]))
    enrol(page, "twin")
    press(page, "Refer to an officer")
    says(page.locator("#enrolment"), "waits for an officer")

    page.get_by_role("link", name="Cases").click()
    assert shown_ids(page) == ["twin", "grace"]
    press(page, "Different people")
    says(page.locator("#question"), "will be stored under twin")
    assert "twin" not in gallery
    press(page, "Record the decision")
    says(page.locator("#case-outcome"), "are different people")
    assert "twin" in gallery


def test_an_officer_is_told_what_a_decision_erases(page, gallery):
    gallery.enroll(hopper(), "grace")
    gallery.enroll(collins(), "grace", if_enrolled="replace", refer=True)

    page.get_by_role("link", name="Cases").click()
    assert shown_ids(page) == ["grace", "grace"]
    press(page, "Same person")
    says(page.locator("#question"), "their other photos will be erased")
    press(page, "Cancel")
    press(page, "Different people")
    press(page, "Record the decision")
    says(page.locator("#case-outcome"), "was not stored")
