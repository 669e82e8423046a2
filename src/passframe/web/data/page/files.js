// Takes files in: chosen, dropped or pasted. Several wait their turn.

import { byId, el, show } from "../shared/dom.js";
import { t, tn } from "../shared/words.js";
import { take } from "./check.js";

const queue = [];
let maxBytes;

export function setUpFiles(limit) {
  maxBytes = limit;
  byId("choose").onclick = byId("drop").onclick = () => byId("file").click();
  byId("file").onchange = ({ target }) => {
    takeInTurn([...target.files]);
    target.value = ""; // or the same file could not be chosen twice
  };
  // Left to itself, a browser would leave the page to show a dropped photo.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => accept(event, event.dataTransfer));
  addEventListener("paste", (event) => accept(event, event.clipboardData));
}

function accept(event, { files }) {
  document.body.classList.remove("dragging");
  if (!files.length) return;
  event.preventDefault();
  if (document.querySelector("dialog[open]")) return;
  location.hash = "check";
  takeInTurn([...files]);
}

/** New files, such as a retake, go before those that wait, and push none out. */
function takeInTurn(files) {
  if (!files.length) return;
  queue.unshift(...files);
  takeNext();
}

function takeNext() {
  const file = queue.shift();
  const waiting = tn("{n} more file is waiting.", "{n} more files are waiting.", queue.length);
  const next = el("button", { onclick: takeNext }, t("Next photo"));
  show(byId("waiting-files"), queue.length > 0 && el("div", { class: "note spread" }, waiting, next));
  take(() => copyOf(file));
}

/** In memory, so that a card or a file that is removed after the check can still be cropped. */
async function copyOf(file) {
  if (file.size > maxBytes) {
    const values = { size: maxBytes / 1e6 };
    throw new Error(t("The file is over the limit of {size} MB. Choose a smaller one.", values));
  }
  const content = await file.arrayBuffer().catch(() => {
    throw new Error(t("The file cannot be read. It may have been moved or removed, or be a folder."));
  });
  return new File([content], file.name);
}
