// Marking the two eyes, by pointer or by keyboard, as closely as the clerk cares to zoom.

import { byId, show, svg } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { ARROWS, pointOf, Zoom, ZOOM_KEYS } from "./zoom.js";

const MOST_ZOOM = 12; // a print on an A4 page then fills the view
let listening = null;

export function stopMarking() {
  listening?.abort();
  byId("marking").hidden = true;
  byId("stage").className = "stage";
  byId("stage").removeAttribute("tabindex");
  byId("stage").querySelector(".marks")?.remove();
}

/** Calls `done` with "x1,y1,x2,y2", in the photo's pixels, once both eyes are marked; or `cancel`. */
export function startMarking({ width, height }, done, cancel) {
  stopMarking();
  listening = new AbortController();
  const { signal } = listening;
  const stage = byId("stage");
  const picture = stage.querySelector("svg");
  const marks = picture.appendChild(svg("g", { class: "marks" }));
  const zoom = new Zoom([picture], { width, height }, MOST_ZOOM, signal);
  const eyes = [];
  let cursor = [width / 2, height / 2];

  const unit = () => Math.max(width, height) / 200 / zoom.scale;
  const inside = ([x, y]) => x >= 0 && y >= 0 && x <= width - 1 && y <= height - 1;
  function cross([x, y], kind) {
    const arm = 4 * unit();
    return svg("path", { class: kind, d: `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}` });
  }
  function draw() {
    show(marks, [...eyes.map((eye) => cross(eye)), cross(cursor, "cursor")]);
    const step = eyes.length
      ? t("Now click the other eye.")
      : t("Click the centre of the eye on your left, or use the arrow keys and Enter. Scroll to zoom.");
    show(byId("marking-step"), step);
  }
  function mark(point) {
    if (!inside(point)) return;
    if (eyes.push(point) < 2) return draw();
    stopMarking();
    done(
      eyes
        .flat()
        .map((value) => value.toFixed(1))
        .join(","),
    );
  }
  function move(direction, steps) {
    const moved = cursor.map((value, axis) => value + direction[axis] * steps * unit());
    if (inside(moved)) cursor = moved;
    zoom.moveTo(cursor);
    stage.classList.add("keyed");
  }
  function press(event) {
    if (event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) move(ARROWS[event.key], event.shiftKey ? 10 : 1);
    else if (event.key in ZOOM_KEYS) zoom.step(ZOOM_KEYS[event.key], cursor);
    else if (event.key === "Enter" || event.key === " ") mark(cursor);
    else if (event.key === "Escape") cancel();
    else return;
    event.preventDefault();
    draw();
  }
  const zoomBy = (steps) => () => (zoom.step(steps), draw());

  picture.addEventListener("click", (event) => zoom.dragged || mark(pointOf(event)), { signal });
  picture.addEventListener("wheel", draw, { signal });
  stage.addEventListener("keydown", press, { signal });
  byId("zoom-in").addEventListener("click", zoomBy(1), { signal });
  byId("zoom-out").addEventListener("click", zoomBy(-1), { signal });
  byId("cancel-marking").addEventListener("click", cancel, { signal });
  byId("marking").hidden = false;
  stage.classList.add("marking");
  stage.tabIndex = 0;
  draw();
  // The second prompt is shorter, and the photo must not move between the two clicks.
  byId("marking").style.minHeight = `${byId("marking").offsetHeight}px`;
  stage.focus();
}
