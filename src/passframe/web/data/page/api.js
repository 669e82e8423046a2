// Calls to the server.

import { t } from "../shared/words.js";
import { signIn, token } from "./session.js";

/** `unsure` marks a failure after which nobody knows whether the server did the work. */
const failure = ({ reason, message, cause }, unsure = false) =>
  Object.assign(new Error(message, { cause }), { reason, unsure });

/** Resolves to a good response. The body is a `photo` or `json`. If a token is wanted, it asks for one. */
export async function call(method, path, details = {}) {
  const { photo, json, query = {}, id, page, signal } = details;
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  const headers = new Headers(token() ? { authorization: `Bearer ${token()}` } : {});
  if (id !== undefined) headers.set("passframe-id", encodeURIComponent(id));
  if (page) headers.set("passframe-page", page);
  if (json) headers.set("content-type", "application/json");
  const body = json ? JSON.stringify(json) : photo;
  const response = await fetch(`api/${path}?${search}`, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  if (response.status !== 401) throw await refusalIn(response);
  if (await signIn()) return call(method, path, details);
  throw new Error(t("You are not signed in."));
}

export const callJson = async (...details) => (await call(...details)).json();

/** For a call that changes the gallery: an answer that was lost must not be taken for a refusal. */
export async function change(...details) {
  try {
    const response = await call(...details);
    return await response.json().catch(() => Promise.reject(unreachable()));
  } catch (error) {
    if (!error.unsure) throw error;
    throw new Error(
      t("No answer came, so this may have been saved. Look it up, or try again: that is safe."),
    );
  }
}

/** Each line of JSON, as it arrives. */
export async function* callLines(...details) {
  const reader = (await call(...details)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw failure(line.error);
      yield line;
    }
  }
}

const unreachable = () => failure({ message: t("The server cannot be reached. Try again shortly.") }, true);

async function refusalIn(response) {
  const answer = await response.json().catch(() => null); // a proxy's own errors are not JSON
  const message = t("The server answered with status {status}.", { status: response.status });
  return failure(answer?.error ?? { message }, response.status >= 500);
}
