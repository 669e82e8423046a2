// A list that the server gives a page at a time.

import { el, show } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { callJson } from "./api.js";
import { attempt, progress } from "./status.js";

/** Calls `add` with each page. `footer` shows progress, and a button while more pages remain. */
export function listPages(path, details, footer, add) {
  return attempt(footer, async () => {
    show(footer, progress(t("Loading…")));
    const listed = await callJson("GET", path, details);
    const onclick = () => listPages(path, { ...details, page: listed.next_page }, footer, add);
    show(footer, listed.next_page && el("button", { onclick }, t("Show more")));
    add(listed);
  });
}
