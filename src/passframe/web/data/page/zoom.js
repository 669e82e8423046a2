// Zooming and panning SVG pictures of one size, together.

const STEP = 1.5;
const DRAG_PX = 4; // a press that moves less is a click

export class Zoom {
  scale = 1;

  /** The wheel zooms about the pointer, and dragging pans, until `signal` is aborted. */
  constructor(pictures, { width, height }, most, signal) {
    Object.assign(this, { pictures, size: [width, height], most, centre: [width / 2, height / 2] });
    for (const picture of pictures) {
      picture.addEventListener("wheel", (event) => this.#wheel(event), { signal, passive: false });
      picture.addEventListener("pointerdown", (event) => this.#press(event), { signal });
      picture.addEventListener("pointermove", (event) => this.#drag(event), { signal });
    }
    this.#draw();
  }

  /** By whole steps, in or out. `about` stays where it is on the screen. */
  step(steps, about = this.centre) {
    const scale = Math.min(Math.max(this.scale * STEP ** steps, 1), this.most);
    this.centre = about.map((point, axis) => point + ((this.centre[axis] - point) * this.scale) / scale);
    this.scale = scale;
    this.#draw();
  }

  moveTo(centre) {
    this.centre = centre;
    this.#draw();
  }

  /** By shares of what is in view. */
  pan(shares) {
    this.moveTo(this.centre.map((value, axis) => value + (shares[axis] * this.size[axis]) / this.scale));
  }

  #wheel(event) {
    event.preventDefault();
    this.step(-Math.sign(event.deltaY), pointOf(event));
  }

  #press(event) {
    this.pressed = { at: [event.clientX, event.clientY], point: pointOf(event) };
    this.dragged = false;
  }

  #drag(event) {
    if (!(event.buttons && this.pressed)) return;
    const [x, y] = this.pressed.at;
    this.dragged ||= Math.hypot(event.clientX - x, event.clientY - y) > DRAG_PX;
    if (!this.dragged) return;
    const point = pointOf(event);
    this.moveTo(this.centre.map((value, axis) => value + this.pressed.point[axis] - point[axis]));
  }

  #draw() {
    const seen = this.size.map((side) => side / this.scale);
    this.centre = this.centre.map((value, axis) =>
      Math.min(Math.max(value, seen[axis] / 2), this.size[axis] - seen[axis] / 2),
    );
    const corner = this.centre.map((value, axis) => value - seen[axis] / 2 - 0.5);
    for (const picture of this.pictures) picture.setAttribute("viewBox", [...corner, ...seen].join(" "));
  }
}

/** Where the pointer is, in the pixels of the picture that listens. */
export function pointOf({ clientX, clientY, currentTarget }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM().inverse());
  return [x, y];
}

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const ZOOM_KEYS = { "+": 1, "=": 1, "-": -1 };
