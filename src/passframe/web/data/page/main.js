// Starts the page, and switches between its views.

import { byId, el, show } from "../shared/dom.js";
import { currentLang, loadWords, translatePage } from "../shared/words.js";
import { callJson } from "./api.js";
import { enterCases, setUpCases } from "./cases.js";
import { leaveCheck, setUpCheck } from "./check.js";
import { setUpFiles } from "./files.js";
import { enterPeople, setUpPeople } from "./people.js";
import { may, startSession, takeLinkedToken } from "./session.js";
import { attempt } from "./status.js";

const KEPT_LANGUAGE = "passframe-language";
const GALLERY_VIEWS = { people: enterPeople, cases: enterCases };

function showView() {
  takeLinkedToken();
  const asked = location.hash.slice(1);
  const view = Object.hasOwn(GALLERY_VIEWS, asked) && may("search") ? asked : "check";
  for (const link of document.querySelectorAll("nav a")) {
    const chosen = link.hash === `#${view}`;
    link.ariaCurrent = chosen ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !chosen;
  }
  if (view === "check") return;
  leaveCheck();
  GALLERY_VIEWS[view]();
}

/** The choice is kept, and the page starts afresh in it. */
async function setUpLanguage() {
  const { languages = [] } = await loadWords(localStorage.getItem(KEPT_LANGUAGE));
  const option = (lang) => {
    const name = new Intl.DisplayNames(lang, { type: "language" }).of(lang);
    return el("option", { value: lang, lang, selected: lang === currentLang() }, name);
  };
  translatePage();
  show(byId("language"), languages.map(option));
  byId("language").onchange = ({ target }) => {
    localStorage.setItem(KEPT_LANGUAGE, target.value);
    location.reload();
  };
}

attempt(byId("trouble"), async () => {
  takeLinkedToken();
  await setUpLanguage();
  const setup = await callJson("GET", "setup");
  startSession(setup.roles);
  setUpCheck(setup);
  setUpFiles(setup.max_bytes);
  setUpPeople();
  setUpCases();
  addEventListener("hashchange", showView);
  showView();
});
