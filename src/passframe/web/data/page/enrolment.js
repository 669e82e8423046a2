// Enrolling the applicant, and what the clerk may do when the gallery holds the photo back.

import { byId, el, show } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { change } from "./api.js";
import { choose, confirm } from "./dialogs.js";
import { showClaim, showSearch } from "./lineup.js";
import { may } from "./session.js";
import { message, progress, quoted, warnings } from "./status.js";

const RECENT = 3; // outcomes of earlier applicants that stay on the page
let present = null; // the enrolment of the applicant on the screen

export const typedId = () => byId("enrol-id").value.trim();

/** `freshLineup` clears the line-up, and gives the signal for the next one. */
export function offerEnrolment(applicant, freshLineup) {
  present?.leave();
  present = applicant && new Enrolment(applicant, freshLineup);
  byId("enrol").reset();
  byId("enrol-fields").disabled = false;
  show(byId("enrolment"), present?.outcome);
  byId("enrol-button").onclick = (event) => {
    if (event.detail > 1) event.preventDefault(); // the second half of a double click
  };
  byId("enrol").onsubmit = (event) => {
    event.preventDefault();
    if (may("enroll")) present.send({ id: typedId(), unless_duplicate: may("search") });
    else byId("compare").click();
  };
}

class Enrolment {
  outcome = el("div", { class: "stack" });

  constructor(applicant, freshLineup) {
    Object.assign(this, { applicant, freshLineup });
  }

  /** The outcome moves above the next applicant, even if it has yet to arrive: it is never lost. */
  leave() {
    if (!this.outcome.hasChildNodes()) return;
    this.outcome.querySelector(".row")?.remove();
    const file = el("bdi", { class: "soft" }, this.applicant.photo.name);
    byId("recent").prepend(el("div", { class: "note spread" }, this.outcome, file));
    byId("recent").children[RECENT]?.remove();
  }

  say(...content) {
    show(this.outcome, content);
    this.outcome.scrollIntoView({ block: "nearest" });
  }

  async send(request) {
    const { id, ...options } = request;
    const { photo, eyes, report } = this.applicant;
    const query = { eyes, verdict: summaryOf(report), ...options };
    byId("enrol-fields").disabled = true;
    this.say(progress(t("Enrolling {id}…", { id: quoted(id) })));
    const done = await change("POST", "enroll", { photo, query, id }).catch((error) => error);
    if (this === present) byId("enrol-fields").disabled = false;
    if (done instanceof Error) await this.refused(request, done);
    else if (done.status === "held") this.held(request, done);
    else this.stored(request, done);
  }

  stored({ id, unless_duplicate }, done) {
    const values = { id: quoted(id) };
    const words = {
      enrolled: t("Enrolled as {id}.", values),
      added: t("Added to {id}.", values),
      replaced: t("Replaced the photos of {id}.", values),
      unchanged: t("This photo is enrolled as {id}.", values),
    };
    const unsearched = !unless_duplicate && t("No search for duplicates was made with this enrolment.");
    this.say(message("pass", words[done.status]), warnings([unsearched, ...done.warnings, done.notice]));
  }

  async refused(request, error) {
    const values = { id: quoted(request.id) };
    const ask = { NOT_ATOMIC: askIfSearched, ID_EXISTS: askAddOrReplace }[error.reason];
    if (!ask) return this.say(message("error", quoted(request.id), ": ", error.message));
    this.say(message("review", t("{id} was not enrolled.", values), " ", error.cause));
    const choice = this === present && (await ask(values));
    // An overrule answered one hold. The new request may meet another, which the clerk has yet to see.
    if (choice && this === present) await this.send({ ...request, ...choice, overrule: false });
  }

  held(request, done) {
    const values = { id: quoted(request.id) };
    if (done.case_id)
      return this.say(message("review", t("{id} was not enrolled, and waits for an officer.", values)));
    const suspected = Boolean(done.search) && done.search.decision !== "no_match";
    const others = suspected ? done.search.candidates : [];
    const reasons = [
      done.hold === "unlike" && t("This face is unlike the one enrolled as {id}. Check the id.", values),
      suspected && t("This face may be enrolled under another id."),
    ];
    const why = reasons.filter(Boolean).join(" ") || t("The gallery held this photo back.");
    const notice = message("review", t("{id} was not enrolled.", values), " ", why);
    if (this !== present) return this.say(notice);
    if (done.hold === "unlike") showClaim(this.applicant, done.own, this.freshLineup(), others);
    else if (done.search) showSearch(this.applicant, done.search, this.freshLineup());
    const button = (label, onclick) => el("button", { type: "button", onclick }, label);
    const claim = done.hold === "duplicate" ? t("They are different people") : t("It is the same person");
    const actions = el(
      "div",
      { class: "row" },
      button(t("Refer to an officer"), () => this.again(request, (sent) => ({ ...sent, refer: true }))),
      done.hold &&
        may("overrule") &&
        button(claim, () => this.again(request, (sent) => overruled(sent, why))),
    );
    this.say(notice, actions);
  }

  /** Always for the id that is in the box. What was chosen for another id does not carry over to it. */
  async again(request, amend) {
    if (!byId("enrol-id").reportValidity()) return;
    const id = typedId();
    const fresh = { id, unless_duplicate: request.unless_duplicate };
    const amended = await amend(id === request.id ? request : fresh);
    if (amended && this === present) await this.send(amended);
  }
}

/** For the journal, which must not name the person. */
const summaryOf = ({ profile, verdict, problems }) => [`${profile} ${verdict}`, ...problems].join(" ");

async function overruled(request, why) {
  const values = { id: quoted(request.id) };
  const title =
    request.if_enrolled === "replace"
      ? t("Erase the photos of {id}, and keep this one?", values)
      : t("Enrol this photo as {id}?", values);
  const text = `${why} ${t("The journal will record that you overruled this.")}`;
  return (await confirm(title, text, t("Enrol anyway"))) && { ...request, overrule: true };
}

async function askIfSearched() {
  const text = t("This gallery cannot look for duplicates as it enrols. Search first.");
  return (await confirm(t("Have you searched?"), text, t("Enrol anyway"))) && { unless_duplicate: false };
}

async function askAddOrReplace(values) {
  const choices = [["add", t("Add this photo")]];
  if (may("delete")) choices.push(["replace", t("Replace their photos"), "danger fail"]);
  const choice = await choose(t("This id is taken"), t("{id} already has other photos.", values), choices);
  return choice && { if_enrolled: choice };
}
