// The crop, the print sheet and the records.

import { byId, el, show } from "../shared/dom.js";
import { problemsOf, titleOf } from "../shared/findings.js";
import { call, callJson } from "./api.js";
import { attempt, choose, latestOnly, message } from "./dialogs.js";
import { profile } from "./rules.js";

const ENDINGS = { dg2: "dg2", "dg2-39794": "dg2", iso19794: "fac", "iso19794-2011": "fac", dicom: "dcm" };
const newDownload = latestOnly();

/** Offer downloads of this applicant's photo; with null, of nobody's. */
export function offerDownloads(applicant) {
  newDownload();
  show(byId("download-notes"));
  byId("downloads").hidden = !applicant;
  byId("get-sheet").disabled = !profile().prints;
  const get = (...details) => attempt(byId("download-notes"), () => download(applicant, ...details));
  byId("get-crop").onclick = () => get("crop", {}, ".jpg");
  byId("get-sheet").onclick = () => get("crop", { sheet: true }, "-sheet.jpg");
  byId("get-record").onclick = () => {
    const format = byId("record-format").value;
    get("export", { format }, `.${ENDINGS[format]}`);
  };
}

async function download(applicant, path, options, ending) {
  const { photo, eyes, report } = applicant,
    signal = newDownload(),
    notes = byId("download-notes");
  const query = { profile: profile().name, eyes };
  show(notes, el("p", { class: "soft" }, "Preparing the file…"));
  let response;
  try {
    response = await call("POST", path, { photo, query: { ...query, ...options }, signal });
  } catch (error) {
    if (error.reason !== "NOT_ENOUGH_MARGIN") throw error;
    show(notes);
    const advice = "Retake it from further back. Most offices refuse a photo that is padded.";
    const pad = await choose("Too little margin", `${error.cause} ${advice}`, [["pad", "Pad with grey"]]);
    return pad && download(applicant, path, { ...options, pad: true }, ending);
  }
  // The file holds the crop, so it is the crop's verdict that the clerk must know.
  const judged = report.crop
    ? report
    : await callJson("POST", "check", { photo, query: { ...query, crop: true }, signal });
  const name = `${photo.name.replace(/\.[^.]*$/, "")}-${query.profile}${ending}`;
  save(await response.blob(), name);
  const warnings = JSON.parse(decodeURIComponent(response.headers.get("passframe-warnings")));
  show(
    notes,
    message(judged.verdict, "Saved ", el("bdi", {}, name), `. ${verdictOnCrop(judged)}`),
    warnings.map((warning) => message("review", warning)),
  );
}

function verdictOnCrop(report) {
  if (report.verdict === "pass") return "The crop meets every rule.";
  const failed = report.verdict === "fail";
  const titles = problemsOf(report)
    .filter(({ outcome }) => !failed || outcome === "fail")
    .map(({ check }) => titleOf(report, check));
  return `The crop ${failed ? "fails" : "needs a review"}: ${titles.join(", ").toLowerCase()}.`;
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // a browser may first ask where to save it
}
