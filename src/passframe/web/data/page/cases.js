// The officer's queue: two faces side by side, zoomed together, and decided by keyboard.

import { byId, el, show, svg } from "../shared/dom.js";
import { photoImage } from "../shared/picture.js";
import { t } from "../shared/words.js";
import { callJson, change } from "./api.js";
import { choose } from "./dialogs.js";
import { dated, FACE_SIZE, jpegUrl } from "./faces.js";
import { decisionBadge, odds } from "./lineup.js";
import { listPages } from "./paging.js";
import { may } from "./session.js";
import { attempt, latestOnly, message, progress, quoted } from "./status.js";
import { ARROWS, Zoom, ZOOM_KEYS } from "./zoom.js";

const MOST_ZOOM = 6;
const PAN = 0.1; // of the view, for each press of an arrow key
const newQueue = latestOnly();
const newCase = latestOnly();
let current = null; // the selected case's button in the queue
let shown = null; // { record, zoom }: only a case whose faces are on the screen can be decided

export function setUpCases() {
  byId("same-person").onclick = () => decide("same_person");
  byId("different-people").onclick = () => decide("different_people");
  addEventListener("keydown", press);
}

export function enterCases() {
  show(byId("case-outcome"));
  listCases();
}

function listCases() {
  open(null);
  show(byId("queue"));
  const details = { query: { state: "open" }, signal: newQueue() };
  listPages("cases", details, byId("queue-more"), ({ cases }) => {
    const entries = cases.map(queueEntry);
    byId("queue").append(...entries);
    if (!current) open(entries[0]?.firstChild);
    if (!current) show(byId("case-about"), t("No case is waiting."));
  });
}

function queueEntry({ case_id, first_id, second_id }) {
  const onclick = ({ currentTarget }) => open(currentTarget);
  const ids = [el("bdi", {}, first_id), " · ", el("bdi", {}, second_id)];
  return el("li", {}, el("button", { class: "name", value: case_id, onclick }, ids));
}

const neighbour = (side) => current?.parentElement[side]?.firstChild;

function open(entry) {
  const signal = newCase();
  if (current) current.ariaCurrent = null;
  current = entry;
  shown = null;
  byId("case-note").value = "";
  byId("case-fields").disabled = true;
  show(byId("case-faces"));
  show(byId("case-about"), entry && progress(t("Loading…")));
  if (!entry) return;
  entry.ariaCurrent = "true";
  entry.scrollIntoView({ block: "nearest" });
  attempt(byId("case-about"), async () => {
    showCase(await callJson("GET", "case", { query: { case_id: entry.value }, signal }), signal);
  });
}

function showCase(record, signal) {
  const held = record.kind === "application";
  const sides = [
    [record.first_id, record.first_jpeg, held ? t("Held application") : t("Enrolled")],
    [record.second_id, record.second_jpeg, t("Enrolled")],
  ];
  const pictures = sides.map(([id, jpeg]) =>
    svg("svg", { role: "img", "aria-label": id }, jpeg && photoImage(jpegUrl(jpeg), FACE_SIZE)),
  );
  const figures = sides.map(([id, , label], side) => {
    const caption = el(
      "figcaption",
      {},
      el("b", { class: "name" }, id),
      " ",
      el("span", { class: "soft" }, label),
    );
    return el("figure", { class: "face" }, pictures[side], caption);
  });
  const opened = { when: dated(record.opened_at), who: quoted(record.opened_by) };
  show(byId("case-faces"), figures);
  show(
    byId("case-about"),
    decisionBadge(record),
    el("span", { class: "soft" }, `${odds(record)} ${t("Opened {when} by {who}.", opened)}`),
  );
  shown = { record, zoom: new Zoom(pictures, FACE_SIZE, MOST_ZOOM, signal) };
  byId("case-fields").disabled = false;
}

/** By the key's place, so that the letters work on an Arabic or a French keyboard too. */
function press(event) {
  const busy = byId("cases-view").hidden || document.querySelector("dialog[open]");
  if (busy || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const next = { KeyJ: "nextElementSibling", KeyK: "previousElementSibling" }[event.code];
  const state = { KeyS: "same_person", KeyD: "different_people" }[event.code];
  if (next) neighbour(next) && open(neighbour(next));
  else if (state)
    event.repeat || decide(state); // a key held down must not decide cases unseen
  else if (event.code === "KeyN") byId("case-note").focus();
  else if (event.key in ZOOM_KEYS) shown?.zoom.step(ZOOM_KEYS[event.key]);
  else if (event.key in ARROWS) shown?.zoom.pan(ARROWS[event.key].map((way) => way * PAN));
  else return;
  event.preventDefault();
}

async function decide(state) {
  if (!shown || byId("case-fields").disabled || !may("overrule")) return;
  const { record } = shown;
  const entry = current;
  const choice = await confirmed(record, state);
  if (!choice) return;
  const json = { case_id: record.case_id, state, note: byId("case-note").value, ...choice };
  byId("case-fields").disabled = true;
  show(byId("case-outcome"), progress(t("Saving…")));
  await attempt(byId("case-outcome"), async () => {
    const decided = await change("POST", "decide", { json });
    show(byId("case-outcome"), message("pass", outcomeOf(decided)));
    close(entry, decided);
  });
  if (entry === current) byId("case-fields").disabled = false;
}

/** Resolves to what the decision also does, or to false if the officer thinks again. */
async function confirmed(record, state) {
  const { kind, first_id, second_id } = record;
  const values = { first: quoted(first_id), second: quoted(second_id) };
  const same = state === "same_person";
  if (!same && kind !== "application") return {};
  const stores = kind === "application" && same === (first_id === second_id);
  const keepers = kind === "application" ? [second_id] : [first_id, second_id];
  const merges = same && !stores && may("delete") ? keepers : [];
  const storing = record.replaces
    ? t("The held photo will be stored under {first}, and their other photos will be erased.", values)
    : t("The held photo will be stored under {first}.", values);
  const text = stores
    ? storing
    : kind === "application"
      ? t("The held photo will be erased, unless it is merged.")
      : t("A merge keeps all the photos under one id, and removes the other id. It cannot be undone.");
  const choices = [
    ["record", t("Record the decision")],
    ...merges.map((id, index) => [`${index}`, t("Merge into {id}", { id: quoted(id) }), "danger fail"]),
  ];
  const title = same
    ? t("Are {first} and {second} the same person?", values)
    : t("Are {first} and {second} different people?", values);
  const choice = await choose(title, text, choices);
  return Boolean(choice) && { merge_into: merges[choice] };
}

function outcomeOf({ kind, state, first_id, second_id, merged_into, photo_status }) {
  const values = { first: quoted(first_id), second: quoted(second_id), id: quoted(merged_into) };
  if (photo_status === "held")
    return t("Recorded. The photo of {first} is now held in another case.", values);
  if (kind === "application" && !photo_status)
    return t("Recorded. The photo of {first} was not stored.", values);
  if (merged_into) return t("The photos are now under {id}.", values);
  return state === "same_person"
    ? t("Recorded that {first} and {second} are the same person.", values)
    : t("Recorded that {first} and {second} are different people.", values);
}

/** A merge or a held photo may settle or open other cases, so the queue is then fetched again. */
function close(entry, { merged_into, kind }) {
  const next =
    entry === current ? (neighbour("nextElementSibling") ?? neighbour("previousElementSibling")) : current;
  entry.parentElement.remove();
  if (merged_into || kind === "application" || !next) listCases();
  else if (next !== current) open(next);
}
