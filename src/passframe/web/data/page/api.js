// Calls to the server. The token lasts as long as the tab, and is never a cookie that another site could ride on.

import { byId } from "../shared/dom.js";
import { askToken } from "./dialogs.js";

const TOKEN = "passframe-token";
let asking = null;

// The link that the server prints carries its token. It must not stay in the address bar.
if (location.hash.startsWith("#token=")) {
  sessionStorage.setItem(TOKEN, location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname);
}

export const refusal = ({ reason, message, cause }) =>
  Object.assign(new Error(message, { cause }), { reason });

export function signOut() {
  sessionStorage.removeItem(TOKEN);
  location.reload();
}

/** Resolves to a good response. Whenever a token is wanted, it asks for one and calls again. */
export async function call(method, path, { photo, query = {}, id, signal } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  for (;;) {
    const token = sessionStorage.getItem(TOKEN);
    const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
    if (id !== undefined) headers.set("passframe-id", encodeURIComponent(id));
    const response = await fetch(`api/${path}?${search}`, { method, headers, body: photo, signal }).catch(
      (error) => {
        throw signal?.aborted ? error : new Error("The server cannot be reached. Try again shortly.");
      },
    );
    if (response.ok) {
      byId("sign-out").hidden = !token;
      return response;
    }
    if (response.status !== 401) throw await refusalIn(response);
    await signIn(Boolean(token));
  }
}

export const callJson = async (...details) => (await call(...details)).json();

/** Each line of JSON, as it arrives. */
export async function* callLines(...details) {
  const reader = (await call(...details)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw refusal(line.error);
      yield line;
    }
  }
}

async function signIn(refused) {
  asking ??= askToken(refused).finally(() => (asking = null));
  const token = await asking;
  if (!token) throw new Error("You are not signed in. Reload the page to sign in.");
  sessionStorage.setItem(TOKEN, token);
}

async function refusalIn(response) {
  const answer = await response.json().catch(() => null); // a proxy's own errors are not JSON
  return refusal(answer?.error ?? { message: `The server answered with status ${response.status}.` });
}
