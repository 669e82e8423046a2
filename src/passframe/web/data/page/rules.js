// The choice of document and age.

import { byId, el, show } from "../shared/dom.js";
import { t } from "../shared/words.js";

const KEPT = "passframe-document"; // an office mostly issues one kind
let profiles;

export const profileNamed = (name) => profiles.find((profile) => profile.name === name);
export const profile = () => profileNamed(byId("age").value);

export function agesOf({ ages: { min, max } }) {
  if (max === 0) return t("Baby under 1");
  return min ? t("Child aged {min} to {max}", { min, max }) : t("Child under {age}", { age: max + 1 });
}

export function setUpRules(setup, onChange) {
  profiles = setup.profiles;
  const documents = profiles.filter(({ adult }) => !adult);
  const kept = documents.find(({ name }) => name === localStorage.getItem(KEPT));
  show(
    byId("document"),
    documents.map(({ name, title }) => el("option", { value: name }, t(title))),
  );
  byId("document").value = kept?.name ?? setup.default_profile;
  listAges();
  byId("document").addEventListener("change", () => {
    localStorage.setItem(KEPT, byId("document").value);
    listAges();
  });
  byId("rules").addEventListener("change", () => {
    show(byId("age-note"));
    onChange();
  });
}

/** An age belongs to one applicant. The clerk can take it up again for a retake, but it never carries over. */
export function forgetAge() {
  const last = profile();
  function chooseAgain() {
    byId("age").value = last.name;
    byId("rules").dispatchEvent(new Event("change"));
  }
  byId("age").value = byId("document").value;
  show(
    byId("age-note"),
    last.adult &&
      el(
        "div",
        { class: "note spread" },
        t("The age is back at adult for this photo."),
        el("button", { onclick: chooseAgain }, t("Use “{ages}” again", { ages: agesOf(last) })),
      ),
  );
}

function listAges() {
  const chosen = byId("age").selectedOptions[0]?.text;
  const adult = byId("document").value;
  const young = profiles.filter((profile) => profile.adult === adult);
  show(
    byId("age"),
    el("option", { value: adult }, young.length ? t("Adult or older child") : t("Any age")),
    young
      .toSorted((a, b) => b.ages.max - a.ages.max)
      .map((profile) => el("option", { value: profile.name }, agesOf(profile))),
  );
  for (const option of byId("age").options) option.selected ||= option.text === chosen;
}
