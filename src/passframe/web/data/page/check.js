// The counter's main flow: take a photo in, judge it, and show what to change.

import { byId, el, show } from "../shared/dom.js";
import { adviceList, banner, measures, nextSteps, provenance, verdictBanner } from "../shared/findings.js";
import { picture } from "../shared/picture.js";
import { currentLang, t } from "../shared/words.js";
import { callJson } from "./api.js";
import { shoot, startCamera, stopCamera } from "./camera.js";
import { offerDownloads } from "./downloads.js";
import { offerGallery } from "./duplicates.js";
import { startMarking, stopMarking } from "./marking.js";
import { agesOf, forgetAge, profile, profileNamed, setUpRules } from "./rules.js";
import { attempt, latestOnly, waiting } from "./status.js";

const PANELS = ["drop", "stage", "camera", "photo-tools", "sources", "camera-tools", "mark-eyes"];
const newCheck = latestOnly();
const newApplicant = latestOnly();
let applicant = null; // { photo, eyes, preview, report }

export function setUpCheck(setup) {
  setUpRules(setup, () => applicant && judge());
  byId("show-overlay").onchange = byId("zoom").onchange = drawPhoto;
  byId("mark-eyes").onclick = markEyes;
  byId("start-camera").onclick = useCamera;
  byId("stop-camera").onclick = () => (clear(), byId("start-camera").focus());
  byId("capture").onclick = () => (take(shoot), byId("start-camera").focus());
  for (const event of ["pointerover", "pointerleave"]) byId("findings").addEventListener(event, pointOut);
  clear();
}

/** Starts on a new applicant, whose photo `read` resolves to. */
export async function take(read) {
  const reading = read(); // before the camera is stopped
  const signal = clear();
  show(byId("verdict"), waiting(t("Checking…")));
  const photo = await reading.catch((error) => signal.aborted || showFailure(error));
  if (!photo || signal.aborted) return;
  applicant = { photo };
  judge();
}

export const leaveCheck = () => applicant || clear(); // the camera must not run unseen

/** Forget the applicant, so that nothing of theirs can be taken for the next one's. */
function clear() {
  const tips = [
    t("Face the camera, with the eyes open and the mouth closed."),
    t("Stand a step in front of a plain, light wall."),
    t("Light the face evenly, with no shadow or glare."),
    t("Leave room around the head: the crop is made for you."),
  ];
  newCheck();
  stopCamera();
  stopMarking();
  if (applicant) forgetAge();
  applicant = null;
  offerDownloads(null);
  offerGallery(null);
  show(byId("stage"));
  layOut("drop", "sources");
  show(byId("verdict"));
  const list = el(
    "ul",
    { class: "tips" },
    tips.map((tip) => el("li", {}, tip)),
  );
  show(byId("findings"), el("h2", {}, t("For a good photo")), list);
  return newApplicant();
}

function layOut(...shown) {
  for (const id of PANELS) byId(id).hidden = !shown.includes(id);
}

async function judge() {
  const signal = newCheck();
  const { photo, eyes, preview } = applicant;
  const query = { profile: profile().name, crop: "auto", eyes, preview: !preview, lang: currentLang() };
  stopMarking();
  offerDownloads(null);
  show(byId("verdict"), waiting(t("Checking…")));
  show(byId("findings"));
  try {
    applicant.report = await callJson("POST", "check", { photo, query, signal });
  } catch (error) {
    if (signal.aborted) return;
    const badMarks = error.reason === "BAD_EYES";
    const retry = badMarks ? unmarkButton() : el("button", { onclick: judge }, t("Try again"));
    return showFailure(error, el("div", {}, retry));
  }
  applicant.preview ??= applicant.report.preview;
  showReport(applicant.report);
}

function showFailure(error, ...remedies) {
  show(byId("verdict"), banner("error", t("Not checked"), error.message));
  show(byId("findings"), remedies);
}

function showReport(report) {
  const { width, height } = report.image;
  const sourcing = el("p", { lang: "en", dir: "ltr" }, profileNamed(report.profile).sourcing);
  const origin = el("summary", {}, t("Where these rules come from"));
  layOut("stage", "photo-tools", "sources", "mark-eyes");
  drawPhoto();
  show(byId("file-name"), el("bdi", {}, applicant.photo.name), " · ", el("bdi", {}, `${width}×${height}`));
  show(byId("verdict"), counterBanner(report));
  show(
    byId("findings"),
    applicant.eyes &&
      el(
        "div",
        { class: "note spread" },
        t("This verdict rests on the eyes that you marked."),
        unmarkButton(),
      ),
    adviceList(report),
    report.face && [measures(report), el("details", { class: "soft" }, origin, sourcing, provenance(report))],
  );
  offerDownloads(report.face && applicant);
  if (byId("duplicates").hidden) offerGallery(report.face && applicant);
  if (!report.face) return markEyes();
  byId("verdict").scrollIntoView({ block: "nearest" }); // on a phone it lies under the photo
}

/** The verdict, with what to do next, and under which age's rules. */
function counterBanner(report) {
  const verdict = verdictBanner(report);
  const rules = profileNamed(report.profile);
  const ages = report.child_rules && t("Judged by the rules for “{ages}”.", { ages: agesOf(rules) });
  verdict.querySelector("strong").after(el("b", { class: "next-step" }, nextSteps()[report.readiness]));
  if (ages) verdict.lastChild.append(el("p", {}, el("b", {}, ages)));
  return verdict;
}

function drawPhoto() {
  const options = { overlay: byId("show-overlay").checked, zoom: byId("zoom").checked };
  stopMarking();
  show(byId("stage"), picture(applicant.preview, applicant.report, options));
}

function markEyes() {
  byId("zoom").checked = false; // the face that was found may be the wrong one
  drawPhoto();
  startMarking(applicant.report.image, useMarks, drawPhoto);
}

const unmarkButton = () => el("button", { onclick: () => useMarks(undefined) }, t("Remove the marks"));

/** Other marks may mean another face, so the search starts afresh too. */
function useMarks(eyes) {
  applicant.eyes = eyes;
  offerGallery(null);
  byId("mark-eyes").focus();
  judge();
}

/** Dim all of the overlay but the parts that the advice under the pointer is about. */
function pointOut({ target }) {
  const checks = target.closest("[data-checks]")?.dataset.checks.split(" ") ?? [];
  const overlay = byId("stage").querySelector(".overlay");
  for (const shape of overlay?.children ?? []) {
    const pointed = shape.dataset.checks.split(" ").some((check) => checks.includes(check));
    shape.classList.toggle("pointed", pointed);
  }
  overlay?.classList.toggle("pointed", overlay.querySelector(".pointed") !== null);
}

function useCamera() {
  clear();
  attempt(byId("verdict"), async () => {
    await startCamera((error) => (clear(), showFailure(error)));
    layOut("camera", "camera-tools");
    byId("capture").focus();
    byId("verdict").scrollIntoView({ block: "nearest" });
  });
}
