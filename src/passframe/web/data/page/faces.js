// Faces as the gallery frames them: 240×320, with level eyes 60 px apart on row 144.

import { el, svg } from "../shared/dom.js";
import { photoImage } from "../shared/picture.js";
import { currentLang, t } from "../shared/words.js";
import { callJson } from "./api.js";

export const FACE_SIZE = { width: 240, height: 320 };

export const jpegUrl = (jpeg) => `data:image/jpeg;base64,${jpeg}`;

export const dated = (time) =>
  new Date(time).toLocaleString(currentLang(), { dateStyle: "medium", timeStyle: "short" });

export function applicantFace({ preview, report }) {
  const { image_left: left, image_right: right } = report.face.eyes;
  const [across, down] = [right.x - left.x, right.y - left.y];
  const scale = 60 / Math.hypot(across, down);
  const degrees = (Math.atan2(down, across) * 180) / Math.PI;
  const transform = `translate(90 144) scale(${scale}) rotate(${-degrees}) translate(${-left.x} ${-left.y})`;
  return svg(
    "svg",
    { viewBox: "0 0 240 320", role: "img", "aria-label": t("The applicant's face") },
    photoImage(preview, report.image, transform),
  );
}

export const storedFace = ({ jpeg, photo_id }) =>
  el("img", { src: jpegUrl(jpeg), alt: t("The enrolled face"), "data-photo": photo_id });

/** The very photo that the candidate was judged by. It is filled in once it has been fetched. */
export function candidateFace({ id, photo_id }, signal) {
  const place = el("div", { class: "soft frame" });
  callJson("GET", "person", { id, signal })
    .then(({ photos }) => photos.find((photo) => photo.photo_id === photo_id))
    .then((photo) => place.replaceChildren(photo ? storedFace(photo) : t("That photo has been removed.")))
    .catch(() => place.replaceChildren(t("The photo could not be fetched.")));
  return place;
}
