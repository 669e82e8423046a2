// Questions that must be answered before going on.

import { byId, el, show } from "../shared/dom.js";
import { t } from "../shared/words.js";

function answerOf(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }),
  );
}

let lastQuestion = Promise.resolve();

/**
 * Resolves to the chosen value, or to "" on Cancel, which has the focus. `choices` holds [value, label, class].
 * Questions take turns, so one answer is never given to two.
 */
export function choose(title, text, choices) {
  lastQuestion = lastQuestion.then(() => {
    const dialog = byId("question");
    const buttons = [["", t("Cancel")], ...choices].map(([value, label, kind]) =>
      el("button", { class: kind, autofocus: !value, onclick: () => dialog.close(value) }, label),
    );
    show(byId("question-title"), title);
    show(byId("question-text"), text);
    show(byId("question-choices"), buttons);
    return answerOf(dialog);
  });
  return lastQuestion;
}

/** Resolves to whether the clerk agreed to something that is hard to undo. */
export const confirm = async (title, text, label) =>
  Boolean(await choose(title, text, [["yes", label, "danger fail"]]));

/** Resolves to a token, or to "" if the clerk gives up. */
export async function askToken(refused) {
  const dialog = byId("sign-in");
  show(
    byId("sign-in-text"),
    refused
      ? t("That token was not accepted. Try again.")
      : t("Enter the token that your operator gave you."),
  );
  byId("sign-in-form").onsubmit = (event) => {
    event.preventDefault();
    dialog.close(byId("token").value.trim());
  };
  const token = await answerOf(dialog);
  byId("token").value = dialog.returnValue = "";
  return token;
}
