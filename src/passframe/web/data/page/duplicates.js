// The search for an applicant among enrolled people, and the comparison with one of them.

import { byId, show } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { callJson, callLines } from "./api.js";
import { offerEnrolment, typedId } from "./enrolment.js";
import { clearLineup, showClaim, showSearch } from "./lineup.js";
import { may } from "./session.js";
import { attempt, latestOnly, waiting } from "./status.js";

const newLineup = latestOnly();

/** Offer the gallery's actions for this applicant; with null, for nobody. */
export function offerGallery(applicant) {
  freshLineup();
  byId("duplicates").hidden = !applicant || !(may("search") || may("enroll"));
  byId("search").onclick = () => attempt(byId("decision"), () => search(applicant));
  byId("compare").onclick = () =>
    byId("enrol-id").reportValidity() && attempt(byId("decision"), () => compare(applicant, typedId()));
  offerEnrolment(applicant, freshLineup);
}

function freshLineup() {
  clearLineup();
  return newLineup();
}

async function search(applicant) {
  const { photo, eyes } = applicant;
  const signal = freshLineup();
  const faces = new Map();
  show(byId("decision"), waiting(t("Searching…")));
  for await (const found of callLines("POST", "identify", { photo, query: { eyes }, signal })) {
    showSearch(applicant, found, signal, faces);
    byId("duplicates").scrollIntoView({ block: "nearest" });
    if (found.final) return;
  }
  throw new Error(t("The search broke off before its final result. Search again."));
}

async function compare(applicant, id) {
  const { photo, eyes } = applicant;
  const signal = freshLineup();
  show(byId("decision"), waiting(t("Comparing…")));
  const compared = await callJson("POST", "verify", { photo, query: { eyes }, id, signal });
  showClaim(applicant, { ...compared, id }, signal);
  byId("duplicates").scrollIntoView({ block: "nearest" });
}
