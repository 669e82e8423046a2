// A photo under its overlay. The shapes come from the server, in the submitted photo's pixels.

import { svg } from "./dom.js";
import { t } from "./words.js";

export function photoImage(url, { width, height }, transform) {
  return svg("image", { href: url, x: -0.5, y: -0.5, width, height, preserveAspectRatio: "none", transform });
}

/** Without `url`, the overlay alone, to lay over a video. `zoom` shows the head and not the whole photo. */
export function picture(url, report, { overlay = true, zoom = false } = {}) {
  const { width, height } = report.image;
  const box = zoom && report.face ? aroundHead(report.face.head) : [-0.5, -0.5, width, height];
  const label = t("The photo, with what was measured drawn on it");
  return svg(
    "svg",
    { class: "picture", viewBox: box.join(" "), role: "img", "aria-label": label },
    url && photoImage(url, report.image),
    overlay && svg("g", { class: "overlay" }, report.overlay.map(shapeElement)),
  );
}

function shapeElement({ part, style, colour, points, problems }) {
  return svg(style === "loop" || style === "solid" ? "polygon" : "polyline", {
    class: style,
    points: points.join(" "),
    stroke: colour,
    fill: style === "solid" ? colour : "none",
    "data-part": part,
    "data-checks": problems.join(" "),
  });
}

function aroundHead({ crown, chin }) {
  const side = 1.45 * Math.hypot(crown.x - chin.x, crown.y - chin.y);
  return [(crown.x + chin.x - side) / 2, (crown.y + chin.y - side) / 2, side, side];
}
