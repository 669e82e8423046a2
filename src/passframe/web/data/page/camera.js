// The webcam, with guidance: each frame is judged as its crop would be, one frame at a time.

import { byId, show } from "../shared/dom.js";
import { adviceList, banner, problemsOf } from "../shared/findings.js";
import { picture } from "../shared/picture.js";
import { currentLang, t } from "../shared/words.js";
import { callJson } from "./api.js";
import { profile } from "./rules.js";
import { latestOnly, waiting } from "./status.js";

const PAUSE_MS = 250; // between frames: quick enough to follow, slow enough to read
const RETRY_MS = 2000;
const MOST_ADVICE = 4; // more cannot be acted on at once
const QUALITY = 0.95;
const newSession = latestOnly();

export function stopCamera() {
  newSession();
  for (const track of byId("video").srcObject?.getTracks() ?? []) track.stop();
  byId("video").srcObject = null;
  show(byId("live-overlay"));
}

/** Calls `onLost` with the cause if the camera stops by itself. */
export async function startCamera(onLost) {
  if (!navigator.mediaDevices)
    throw new Error(t("A browser gives its camera only to HTTPS pages and to localhost."));
  const signal = newSession();
  const video = { width: { ideal: 1920 }, height: { ideal: 1080 } };
  const stream = await navigator.mediaDevices.getUserMedia({ video }).catch(({ message: cause }) => {
    throw new Error(
      t("The camera cannot be used ({cause}). Check that it is plugged in and allowed.", { cause }),
    );
  });
  if (signal.aborted) stream.getTracks().forEach((track) => track.stop());
  signal.throwIfAborted();
  byId("video").srcObject = stream;
  await byId("video").play();
  show(byId("verdict"), waiting(t("Looking for a face…")));
  guide(signal, onLost);
}

const track = () => byId("video").srcObject?.getVideoTracks()[0];

/** The present frame as a JPEG, at the camera's full size and never mirrored. It is drawn before this returns. */
async function frame() {
  if (track()?.readyState !== "live" || track().muted)
    throw new Error(t("The camera has stopped. Check that it is plugged in, and start it again."));
  const video = byId("video");
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY });
}

/** Named by its moment, so that one applicant's crop is not saved over another's. */
export async function shoot() {
  const moment = new Date().toISOString().replace(/\D/g, "");
  return new File([await frame()], `camera-${moment.slice(0, 8)}-${moment.slice(8)}.jpg`);
}

async function guide(signal, onLost) {
  while (!signal.aborted) {
    let pause = PAUSE_MS;
    try {
      const query = { profile: profile().name, crop: true, lang: currentLang() };
      if (!document.hidden)
        showGuidance(await callJson("POST", "check", { photo: await frame(), query, signal }));
    } catch (error) {
      if (signal.aborted) return;
      if (track().readyState === "ended") return onLost(error);
      say(banner("error", t("No guidance"), error.message));
      show(byId("findings"));
      show(byId("live-overlay"));
      pause = RETRY_MS;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

function showGuidance(report) {
  show(byId("live-overlay"), picture(null, report));
  if (!report.face) {
    say(banner("fail", t("No face yet"), t("Face the camera, with the head in the middle.")));
    return show(byId("findings"));
  }
  const headings = { pass: t("Ready"), review: t("Nearly ready"), fail: t("Not ready yet") };
  const [first] = problemsOf(report);
  say(
    banner(report.verdict, headings[report.verdict], first?.advice ?? t("Hold still, and take the photo.")),
  );
  show(byId("findings"), adviceList({ ...report, problems: report.problems.slice(1, MOST_ADVICE) }));
}

/** Only when it changes, or a screen reader would repeat it for every frame. */
function say(content) {
  if (content.textContent !== byId("verdict").textContent) show(byId("verdict"), content);
}
