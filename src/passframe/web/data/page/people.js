// The list of enrolled people, and one person's photos and history.

import { byId, el, show } from "../shared/dom.js";
import { t, tn } from "../shared/words.js";
import { callJson, change } from "./api.js";
import { confirm } from "./dialogs.js";
import { dated, storedFace } from "./faces.js";
import { listPages } from "./paging.js";
import { may } from "./session.js";
import { attempt, latestOnly, message, progress, quoted, warnings } from "./status.js";

const newLookUp = latestOnly();
const newList = latestOnly();
let shownId = null;

export function setUpPeople() {
  byId("look-up").onsubmit = (event) => {
    event.preventDefault();
    lookUp(byId("person-id").value);
  };
}

/** Everything is fetched afresh: others may have changed the gallery meanwhile. */
export function enterPeople() {
  listPeople();
  if (shownId !== null) lookUp(shownId);
}

function listPeople() {
  const signal = newList();
  attempt(byId("gallery-size"), async () => {
    const { people, photos, notice } = await callJson("GET", "gallery", { signal });
    const counts = [tn("{n} person", "{n} people", people), tn("{n} photo", "{n} photos", photos)];
    show(byId("gallery-size"), counts.join(" · "));
    show(byId("gallery-notice"), warnings([notice]));
  });
  const entry = (id) => el("li", {}, el("button", { class: "name", onclick: () => lookUp(id) }, id));
  show(byId("people-list"));
  listPages("people", { signal }, byId("people-more"), ({ ids }) =>
    byId("people-list").append(...ids.map(entry)),
  );
}

const fetchPerson = (id) => callJson("GET", "person", { id, signal: newLookUp() });

function lookUp(id) {
  shownId = null;
  show(byId("person"), progress(t("Looking up…")));
  return attempt(byId("person"), async () => showPerson(await fetchPerson(id)));
}

function showPerson({ id, photos }, ...notes) {
  const action = (label, work) =>
    el("button", { class: "danger fail", onclick: () => attempt(byId("person"), work) }, label);
  const cards = photos.map((photo) =>
    el(
      "li",
      { class: "face" },
      storedFace(photo),
      el("span", { class: "soft" }, dated(photo.enrolled_at)),
      may("delete") && photos.length > 1 && action(t("Remove this photo"), () => removePhoto(id, photo)),
    ),
  );
  shownId = id;
  show(
    byId("person"),
    el("h3", { class: "name" }, id),
    notes,
    el("ul", { class: "faces" }, cards),
    history(id),
    may("delete") &&
      el(
        "div",
        {},
        action(t("Delete this person"), () => removePerson(id)),
      ),
  );
}

function history(id) {
  const rows = el("tbody");
  const footer = el("div");
  const row = ({ time, actor, action, detail }) => {
    const outcome = Object.entries(detail).map(([name, value]) => `${name}: ${value}`);
    const cells = [dated(time), actor, action, outcome.join(", ")];
    return el(
      "tr",
      {},
      cells.map((cell) => el("td", { class: "name" }, cell)),
    );
  };
  function ontoggle({ target }) {
    show(rows);
    if (target.open) listPages("history", { id }, footer, ({ entries }) => rows.append(...entries.map(row)));
  }
  const summary = el("summary", {}, t("History"));
  return el("details", { class: "history", ontoggle }, summary, el("table", {}, rows), footer);
}

const facesIn = (photos) =>
  el(
    "ul",
    { class: "faces small" },
    photos.map((photo) => el("li", { class: "face" }, storedFace(photo))),
  );

async function removePhoto(id, photo) {
  const title = t("Remove this photo of {id}?", { id: quoted(id) });
  if (!(await confirm(title, [facesIn([photo]), t("It cannot be undone.")], t("Remove")))) return;
  show(byId("person"), progress(t("Deleting…")));
  await change("DELETE", "photo", { id, query: { photo_id: photo.photo_id } });
  showPerson(await fetchPerson(id), message("pass", t("The photo was removed.")));
  listPeople();
}

/** Only the faces that the clerk has just seen are deleted. If they change meanwhile, it asks again. */
async function removePerson(id) {
  const photoIds = ({ photos }) => photos.map((photo) => photo.photo_id).join();
  let agreed = null;
  for (;;) {
    show(byId("person"), progress(t("Looking up…")));
    const person = await fetchPerson(id);
    if (photoIds(person) === agreed) break;
    const changed = agreed !== null && message("review", t("Their photos have just been changed."));
    showPerson(person, changed);
    const count = person.photos.length;
    const text = tn("This removes the id and {n} photo.", "This removes the id and {n} photos.", count);
    const question = [changed, facesIn(person.photos), `${text} ${t("It cannot be undone.")}`];
    if (!(await confirm(t("Delete {id}?", { id: quoted(id) }), question, t("Delete")))) return;
    agreed = photoIds(person);
  }
  shownId = null;
  show(byId("person"), progress(t("Deleting…")));
  showDeletion(id, await change("DELETE", "person", { id }));
  byId("person-id").focus();
  listPeople();
}

function showDeletion(id, { deleted, erased }) {
  const values = { id: quoted(id) };
  if (!deleted.length) return show(byId("person"), message("review", t("{id} was already deleted.", values)));
  const unwiped = !erased && t("Searches no longer find them, but the store has yet to wipe their data.");
  show(byId("person"), message("pass", t("Deleted {id}.", values)), warnings([unwiped]));
}
