// A report in plain words: the verdict, what to change, and the measures folded away.

import { el, svg } from "./dom.js";
import { currentLang, t, tn } from "./words.js";

// Each outcome has its own outline and sign, so that colour is never the only difference.
const DISC = "M12 1a11 11 0 1 0 0 22 11 11 0 0 0 0-22z";
const SIGNS = {
  pass: [DISC, "M7 12.5l3.5 3.5L17 9"],
  review: ["M10.2 2.5a2 2 0 0 1 3.6 0l9.5 17a2 2 0 0 1-1.8 3h-19a2 2 0 0 1-1.8-3z", "M12 9v5m0 4v.1"],
  fail: ["M7.5 1h9L23 7.5v9L16.5 23h-9L1 16.5v-9z", "M8.5 8.5l7 7m0-7l-7 7"],
  not_assessed: [DISC, "M7.5 12h9"],
  error: ["M2 2h20v20H2z", "M12 7v6m0 4v.1"],
};
const UNITS = { deg: "°", ratio: "", index: "", level: "", faces: "", flag: "" };

export const outcomeWord = (outcome) =>
  ({
    pass: t("Pass"),
    review: t("Review"),
    fail: t("Fail"),
    not_assessed: t("Not assessed"),
    error: t("Error"),
  })[outcome];

/** What to do with a photo, by its readiness. */
export const nextSteps = () => ({
  as_is: t("Fine as it is"),
  once_cropped: t("Fine once cropped"),
  review: t("A person must decide"),
  resend: t("Needs another file"),
  retake: t("Needs a retake"),
});

const findingOf = (report, check) => report.findings.find((finding) => finding.check === check);
export const titleOf = (report, check) => findingOf(report, check)?.title ?? check;

export const icon = (outcome) =>
  svg(
    "svg",
    { class: `icon ${outcome}`, viewBox: "0 0 24 24", "aria-hidden": "true" },
    SIGNS[outcome].map((d) => svg("path", { d })),
  );

export const badge = (outcome, word = outcomeWord(outcome)) =>
  el("span", { class: `badge ${outcome}` }, icon(outcome), word);

export const banner = (outcome, heading, ...text) =>
  el(
    "div",
    { class: `banner ${outcome}` },
    icon(outcome),
    el("div", {}, el("strong", {}, heading), el("p", {}, text)),
  );

/** The findings behind a review or a fail, in the order in which to mend them. */
export const problemsOf = (report) => report.problems.map((check) => findingOf(report, check));

export function verdictBanner(report) {
  const { verdict, crop } = report;
  const failed = problemsOf(report).filter((finding) => finding.outcome === "fail").length;
  const open = report.problems.length - failed;
  // Said aloud, since a child's profile that was left selected would let an adult off.
  const waived = report.findings.filter((finding) => !finding.required).length;
  const sentences = [
    verdict === "pass" && (crop ? t("The crop meets every rule.") : t("The photo meets every rule.")),
    verdict === "review" && t("No rule is clearly broken."),
    failed && crop && tn("The crop breaks {n} rule.", "The crop breaks {n} rules.", failed),
    failed && !crop && tn("The photo breaks {n} rule.", "The photo breaks {n} rules.", failed),
    open && tn("Look at {n} point yourself.", "Look at {n} points yourself.", open),
    waived && tn("The chosen profile waives {n} rule.", "The chosen profile waives {n} rules.", waived),
  ];
  const text = report.face ? sentences.filter(Boolean).join(" ") : t("No face was found.");
  return banner(verdict, outcomeWord(verdict), text);
}

export function adviceList(report) {
  // Checks that share their advice, as a head's width and height do, are said once.
  const groups = Map.groupBy(problemsOf(report), (finding) => finding.advice_code).values();
  return el("ul", { class: "advice" }, [...groups].map(adviceItem));
}

function adviceItem(group) {
  const pieces = new Set(group.flatMap((finding) => [finding, ...finding.measures]).map(({ advice }) => advice));
  const worst = group.find((finding) => finding.outcome === "fail") ?? group[0];
  return el(
    "li",
    { "data-checks": group.map((finding) => finding.check).join(" ") },
    badge(worst.outcome),
    el("div", {}, el("b", {}, worst.fault), el("p", {}, [...pieces].filter(Boolean).join(" "))),
  );
}

/** What produced the verdict, so that it can be traced and cannot be passed off as another's. */
export const provenance = (report) =>
  el(
    "div",
    { class: "provenance" },
    [
      [t("Release"), report.release],
      [t("Photo's SHA-256"), report.photo_sha256],
      [t("Rules' SHA-256"), report.rules_sha256],
    ].map(([name, value]) => el("div", {}, `${name} `, el("code", { dir: "ltr" }, value))),
  );

export function measures(report) {
  const passed = report.findings.filter((finding) => finding.outcome === "pass").length;
  const rank = (finding) => report.problems.indexOf(finding.check) + 1 || Infinity;
  const headings = [t("Check"), t("Result"), t("Measured"), t("Limit")];
  return el(
    "details",
    { class: "measures" },
    el(
      "summary",
      {},
      t("All {count} checks and their values", { count: report.findings.length }),
      el("span", {}, t("{passed} passed", { passed })),
    ),
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)))),
      el("tbody", {}, report.findings.toSorted((a, b) => rank(a) - rank(b) || 0).map(findingRows)),
    ),
  );
}

/** A check's row holds its measure; where it has several, each has a row below. */
function findingRows({ title, outcome, measures, members, required }) {
  const parts = members.map(({ name, score, weight }) => {
    const values = { score: Math.round(score), weight: Math.round(100 * weight) };
    return el("li", {}, el("bdi", {}, name), t(": score {score}, weight {weight} %", values));
  });
  const name = parts.length
    ? el("details", {}, el("summary", {}, title), el("ul", { class: "members" }, parts))
    : title;
  const row = (attributes, heading, result, measure) =>
    el("tr", attributes, el("th", { scope: "row" }, heading), el("td", {}, result), valueCells(measure));
  const several = measures.length > 1 ? measures : [];
  return [
    row({}, name, required ? badge(outcome) : badge(outcome, t("Waived")), !several.length && measures[0]),
    several.map((one) => row({ class: "measure" }, one.name, one.outcome !== "pass" && badge(one.outcome), one)),
  ];
}

function valueCells(measure) {
  const { value = null, uncertainty, estimate, unit, limit } = measure || {};
  const amount = (number, digits = 3) =>
    number.toLocaleString(currentLang(), {
      numberingSystem: "latn",
      ...(Math.abs(number) < 100 ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 0 }),
    });
  const figure = (text) => el("bdi", { dir: "ltr" }, text + (UNITS[unit] ?? ` ${unit}`));
  return [
    el(
      "td",
      {},
      value !== null && figure(amount(value) + (uncertainty ? ` ± ${amount(uncertainty, 2)}` : "")),
      estimate !== undefined && el("div", {}, `${t("judged as")} `, figure(amount(estimate))),
    ),
    el("td", {}, limit && figure(bounds(limit, amount))),
  ];
}

function bounds({ min, max }, amount) {
  if (min === undefined) return `≤ ${amount(max)}`;
  if (max === undefined) return `≥ ${amount(min)}`;
  return min === max ? amount(min) : `${amount(min)} … ${amount(max)}`;
}
