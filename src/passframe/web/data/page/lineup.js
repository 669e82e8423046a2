// The applicant beside the nearest enrolled people, and what the matcher made of them.

import { byId, el, show } from "../shared/dom.js";
import { badge, banner } from "../shared/findings.js";
import { currentLang, t, tn } from "../shared/words.js";
import { applicantFace, candidateFace } from "./faces.js";
import { quoted, warnings } from "./status.js";

export const decisionBadge = ({ decision }) =>
  ({
    match: badge("fail", t("Match")),
    no_match: badge("not_assessed", t("No match")),
  })[decision] ?? badge("review", t("Possible"));

export function clearLineup() {
  byId("lineup").hidden = true;
  for (const id of ["decision", "applicant", "candidates"]) show(byId(id));
}

/** `faces` keeps those already fetched, from a preliminary result to the final one. */
export function showSearch(applicant, found, signal, faces = new Map()) {
  show(byId("decision"), searchBanner(found), warnings([...found.warnings, found.notice]));
  showFaces(applicant, found.candidates, decisionBadge, signal, faces);
}

/** One enrolled person, whom the applicant claims to be: here a match is the good answer. `others` follow. */
export function showClaim(applicant, claimed, signal, others = []) {
  const values = { id: quoted(claimed.id) };
  const [tone, heading, text] = {
    match: ["pass", t("Same person"), t("This face matches the one enrolled as {id}.", values)],
    no_match: ["fail", t("Unlike"), t("This face is unlike the one enrolled as {id}.", values)],
  }[claimed.decision] ?? ["review", t("Unsure"), t("Compare this face with that of {id} yourself.", values)];
  const doubts = warnings([...(claimed.warnings ?? []), claimed.notice]);
  show(byId("decision"), banner(tone, heading, text), doubts);
  const badgeOf = (candidate) => (candidate === claimed ? badge(tone, heading) : decisionBadge(candidate));
  showFaces(applicant, [claimed, ...others], badgeOf, signal, new Map());
}

function showFaces(applicant, candidates, badgeOf, signal, faces) {
  byId("lineup").hidden = !candidates.length;
  show(byId("applicant"), applicantFace(applicant), el("b", {}, t("This applicant")));
  const cards = candidates.map((candidate) => {
    const key = candidate.photo_id + candidate.id;
    if (!faces.has(key)) faces.set(key, candidateFace(candidate, signal));
    return el(
      "li",
      { class: "face" },
      faces.get(key),
      el("b", { class: "name" }, candidate.id),
      badgeOf(candidate),
      el("span", { class: "soft" }, odds(candidate)),
    );
  });
  show(byId("candidates"), cards);
}

function searchBanner({ decision, candidates: [best], final, gallery_photos, warnings }) {
  if (!final) return banner("not_assessed", t("Preliminary result"), t("The search is still running."));
  if (!best) return banner("pass", t("No match"), t("Nobody else is enrolled yet."));
  const searched = tn("Final result, from {n} photo.", "Final result, from {n} photos.", gallery_photos);
  if (decision === "no_match")
    return banner("pass", t("No match"), `${searched} ${t("Nobody is close enough.")}`);
  const nearest = t("The nearest is {id}. Compare the faces before you decide.", { id: quoted(best.id) });
  if (decision === "match") return banner("fail", t("Match found"), `${searched} ${nearest}`);
  const heading = warnings.length ? t("This photo cannot rule out a match") : t("Possible match");
  return banner("review", heading, `${searched} ${nearest}`);
}

/** The false match rate in words. */
export function odds({ false_match_rate: rate, extrapolated }) {
  if (rate > 0.5) return t("Most strangers look this alike.");
  const count = (1 / rate).toLocaleString(currentLang(), { maximumSignificantDigits: 1 });
  return extrapolated
    ? t("Fewer than 1 in {count} strangers would look this alike.", { count })
    : t("About 1 in {count} strangers would look this alike.", { count });
}
