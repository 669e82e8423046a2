// The crop, the print sheet and the records.

import { byId, el, show } from "../shared/dom.js";
import { titleOf } from "../shared/findings.js";
import { currentLang, t } from "../shared/words.js";
import { call } from "./api.js";
import { choose } from "./dialogs.js";
import { profileNamed } from "./rules.js";
import { attempt, latestOnly, message, progress, quoted, warnings } from "./status.js";

const ENDINGS = { dg2: "dg2", "dg2-39794": "dg2", iso19794: "fac", "iso19794-2011": "fac", dicom: "dcm" };
const newOffer = latestOnly();

/** Offer downloads of this applicant's photo; with null, of nobody's. */
export function offerDownloads(applicant) {
  const signal = newOffer();
  const places = new Map(); // each file has its own note, so that one download never cancels another
  show(byId("download-notes"));
  byId("downloads").hidden = !applicant;
  byId("patient-id").value = "";
  if (!applicant) return;
  function get(path, options, ending, id) {
    if (!places.has(ending)) places.set(ending, byId("download-notes").appendChild(el("div")));
    const place = places.get(ending);
    attempt(place, () => download(applicant, { path, options, ending, id, place, signal }));
  }
  const format = byId("record-format");
  format.onchange = () => (byId("patient").hidden = format.value !== "dicom");
  byId("get-sheet").disabled = !profileNamed(applicant.report.profile).prints;
  byId("get-crop").onclick = () => get("crop", {}, ".jpg");
  byId("get-sheet").onclick = () => get("crop", { sheet: true }, "-sheet.jpg");
  byId("get-record").onclick = () => {
    const patient = format.value === "dicom" ? byId("patient-id") : null;
    if (patient && !patient.reportValidity()) return;
    get("export", { format: format.value }, `.${ENDINGS[format.value]}`, patient?.value.trim());
  };
}

async function download(applicant, wanted) {
  const { photo, eyes, report } = applicant;
  const { path, options, ending, id, place, signal } = wanted;
  const name = `${photo.name.replace(/\.[^.]*$/, "")}-${report.profile}${ending}`;
  const query = { profile: report.profile, eyes, lang: currentLang(), ...options };
  show(place, progress(t("Preparing {name}…", { name: quoted(name) })));
  let response;
  try {
    response = await call("POST", path, { photo, query, id, signal });
  } catch (error) {
    if (error.reason !== "NOT_ENOUGH_MARGIN") throw error;
    show(place);
    const advice = t(
      "The photo lacks the margin for this crop. Retake it from further back: most offices refuse padding.",
    );
    const pad = await choose(t("Too little margin"), advice, [["pad", t("Pad with grey")]]);
    return pad && download(applicant, { ...wanted, options: { ...options, pad: true } });
  }
  save(await response.blob(), name);
  const verdict = response.headers.get("passframe-verdict");
  const titles = response.headers
    .get("passframe-problems")
    .split(" ")
    .map((check) => titleOf(report, check));
  const notes = JSON.parse(decodeURIComponent(response.headers.get("passframe-warnings")));
  const saved = t("Saved {name}.", { name: quoted(name) });
  // With any other verdict, the first warning repeats it for callers that read nothing else.
  show(
    place,
    message(verdict, saved, " ", verdictOnCrop(verdict, titles)),
    warnings(notes.slice(verdict === "pass" ? 0 : 1)),
  );
}

function verdictOnCrop(verdict, titles) {
  const checks = new Intl.ListFormat(currentLang(), { type: "unit" }).format(titles).toLowerCase();
  if (verdict === "pass") return t("The crop meets every rule.");
  return verdict === "fail"
    ? t("The crop fails. See: {checks}.", { checks })
    : t("The crop needs a review. See: {checks}.", { checks });
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // a browser may first ask where to save it
}
