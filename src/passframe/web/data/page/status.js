// Short messages on work that is under way, done or failed.

import { el, show } from "../shared/dom.js";
import { icon } from "../shared/findings.js";

export const message = (outcome, ...text) =>
  el("p", { class: "message" }, icon(outcome), el("span", {}, text));

export const warnings = (texts) => texts.filter(Boolean).map((text) => message("review", text));

export const waiting = (text) => el("p", { class: "waiting" }, text);

export const progress = (text) => el("p", { class: "soft" }, text);

/** Users' text inside a sentence. The isolates keep it from reordering the words around it. */
export const quoted = (text) => `\u2068${text}\u2069`;

/** Run `work`, and show in `place` why it failed. Work that newer work has overtaken ends in silence. */
export async function attempt(place, work) {
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") show(place, message("error", error.message));
  }
}

/** Gives a function that cancels the signal it gave last, so a late answer never lands on another photo. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
