// Who is signed in. The token lasts as long as the tab, and is never a cookie that another site could ride on.

import { byId } from "../shared/dom.js";
import { askToken } from "./dialogs.js";

const TOKEN = "passframe-token";
const LINK = "#token=";
let roles = null; // until the server has said
let asking = null;

export const token = () => sessionStorage.getItem(TOKEN);

/** Whether the clerk has every one of these roles. */
export const may = (...needed) => needed.every((role) => roles.includes(role));

/** The link that the server prints carries its token, which must not stay in the address bar. */
export function takeLinkedToken() {
  if (!location.hash.startsWith(LINK)) return;
  const linked = location.hash.slice(LINK.length);
  history.replaceState(null, "", location.pathname);
  useToken(linked);
}

/** Shows only what these roles allow. */
export function startSession(given) {
  roles = given;
  for (const node of document.querySelectorAll("[data-needs]"))
    node.hidden = !may(...node.dataset.needs.split(" "));
  byId("sign-out").hidden = !token();
  byId("sign-out").onclick = () => useToken(null);
  byId("sign-in-button").hidden = Boolean(token()) || may("search");
  byId("sign-in-button").onclick = signIn;
}

/** Resolves to whether the call that wanted a token may be sent again. */
export async function signIn() {
  asking ??= askToken(Boolean(token())).finally(() => (asking = null));
  const given = await asking;
  if (given) useToken(given);
  return Boolean(given) && !roles;
}

/** Once a session has started, the page starts afresh, so nothing of the last clerk's stays on it. */
function useToken(given) {
  if (given) sessionStorage.setItem(TOKEN, given);
  else sessionStorage.removeItem(TOKEN);
  if (roles) location.reload();
}
