// The batch report: totals, a chart of reasons, and the photos a page at a time, so that thousands stay quick.

import { byId, el, show } from "../shared/dom.js";
import {
  adviceList,
  badge,
  banner,
  icon,
  measures,
  nextSteps,
  outcomeWord,
  provenance,
  verdictBanner,
} from "../shared/findings.js";
import { picture } from "../shared/picture.js";
import { currentLang, t, tn, translatePage, useWords } from "../shared/words.js";

const PAGE = 60;
const WORST_FIRST = ["fail", "error", "review", "pass"];
const MOST_REASONS = 3; // on a card; the rest are one click away
const batch = JSON.parse(byId("batch").textContent);
const photos = [...document.querySelectorAll("script.photo")].flatMap((node) => {
  try {
    return [JSON.parse(node.textContent)];
  } catch {
    return []; // the last line of a report that was cut short
  }
});
const filter = { verdict: null, readiness: null, reason: null, page: 0 };
const whole = (number) => number.toLocaleString(currentLang());

function toggle(key, value) {
  const onclick = () => {
    filter[key] = filter[key] === value ? null : value;
    showPhotos(0);
  };
  return { onclick, "data-filter": key, "data-value": value };
}

function showAbout() {
  const made = new Date(batch.made).toLocaleString(currentLang(), { dateStyle: "long", timeStyle: "short" });
  const judged = batch.crop ? t("judged as cropped") : t("judged as submitted");
  const facts = [batch.child && t("rules for a child"), judged, made].filter(Boolean);
  show(byId("about"), el("bdi", {}, batch.title), ` · ${facts.join(" · ")}`);
}

function showNextSteps() {
  const groups = Map.groupBy(photos, (photo) => photo.readiness);
  show(
    byId("readiness"),
    Object.entries(nextSteps())
      .filter(([readiness]) => groups.has(readiness))
      .map(([readiness, words]) =>
        el("button", toggle("readiness", readiness), words, " ", el("b", {}, whole(groups.get(readiness).length))),
      ),
  );
}

function showTotals() {
  show(
    byId("verdicts"),
    ["pass", "review", "fail", "error"].map((verdict) => {
      const total = photos.filter((photo) => photo.verdict === verdict).length;
      const percent = Math.round((100 * total) / (photos.length || 1));
      return el(
        "button",
        toggle("verdict", verdict),
        badge(verdict),
        el("b", {}, whole(total)),
        el("span", { class: "soft" }, t("{percent} % of the photos", { percent })),
      );
    }),
  );
  const counts = { held: whole(photos.length), expected: whole(batch.expected) };
  byId("incomplete").hidden = photos.length === batch.expected;
  show(byId("incomplete"), banner("error", t("Incomplete"), t("It holds {held} of {expected} photos.", counts)));
}

/** Each fault once, with its worst outcome: a head's width and height can show the same one. */
function faultsOf(photo) {
  const faults = Map.groupBy(photo.problems, ([fault]) => fault);
  return [...faults].map(([fault, found]) => [
    fault,
    found.some(([, outcome]) => outcome === "fail") ? "fail" : found[0][1],
  ]);
}

function showChart() {
  const byFault = Map.groupBy(photos.flatMap(faultsOf), ([fault]) => fault);
  const reasons = [...byFault].sort((a, b) => b[1].length - a[1].length);
  byId("chart").hidden = !reasons.length;
  show(
    byId("reasons"),
    reasons.map(([fault, found]) => {
      const failed = found.filter(([, outcome]) => outcome === "fail").length;
      const bars = [
        ["fail", failed],
        ["review", found.length - failed],
      ].map(([kind, total]) => {
        const bar = el("i", { class: kind });
        bar.style.width = `${(100 * total) / reasons[0][1].length}%`;
        return bar;
      });
      const title = t("Fail: {failed}. Review: {open}.", { failed, open: found.length - failed });
      return el(
        "button",
        { ...toggle("reason", fault), title },
        el("span", {}, fault),
        el("span", { class: "bar" }, bars),
        el("span", {}, whole(found.length)),
      );
    }),
  );
}

function showPhotos(page) {
  filter.page = page;
  const name = byId("name").value.toLowerCase(),
    start = page * PAGE;
  const chosen = photos.filter(
    (photo) =>
      (!filter.verdict || photo.verdict === filter.verdict) &&
      (!filter.readiness || photo.readiness === filter.readiness) &&
      (!filter.reason || photo.problems.some(([fault]) => fault === filter.reason)) &&
      photo.file.toLowerCase().includes(name),
  );
  if (byId("order").value === "worst")
    chosen.sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
  const end = Math.min(start + PAGE, chosen.length);
  show(byId("photos"), chosen.slice(start, end).map(card));
  const range = { first: whole(start + 1), last: whole(end) };
  show(
    byId("shown"),
    end
      ? tn("{first} to {last} of {n} photo", "{first} to {last} of {n} photos", chosen.length, range)
      : t("No photo fits these filters."),
  );
  byId("previous").parentNode.hidden = chosen.length <= PAGE;
  byId("previous").disabled = !start;
  byId("next").disabled = end === chosen.length;
  byId("clear").hidden = !(filter.verdict || filter.readiness || filter.reason || name);
  for (const button of document.querySelectorAll("[data-filter]")) {
    button.ariaPressed = String(filter[button.dataset.filter] === button.dataset.value);
  }
}

function card(photo) {
  const faults = faultsOf(photo),
    more = faults.length - MOST_REASONS;
  return el(
    "li",
    {},
    el(
      "button",
      { onclick: () => showDetail(photo) },
      photo.thumbnail ? el("img", { src: photo.thumbnail, alt: "" }) : el("span", { class: "blank" }),
      badge(photo.verdict),
      el("bdi", { class: "name" }, photo.file),
      photo.readiness && el("b", {}, nextSteps()[photo.readiness]),
      photo.cause && el("bdi", { class: "soft" }, photo.cause),
      faults
        .slice(0, MOST_REASONS)
        .map(([fault, outcome]) =>
          el("span", { class: "fault", title: outcomeWord(outcome) }, icon(outcome), fault),
        ),
      more > 0 && el("span", { class: "soft" }, t("and {more} more", { more })),
    ),
  );
}

async function showDetail(photo) {
  const report = photo.detail && (await unpack(photo.detail));
  show(byId("detail-name"), el("bdi", {}, photo.file));
  byId("detail-photo").hidden = !report;
  show(byId("detail-photo"), report && picture(photo.thumbnail, report));
  show(
    byId("detail-findings"),
    report
      ? [verdictBanner(report), adviceList(report), report.face && measures(report), provenance(report)]
      : banner("error", t("Not checked"), el("bdi", {}, `${photo.cause} ${photo.remedy}`)),
  );
  byId("detail").showModal();
}

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function turnPage(step) {
  showPhotos(filter.page + step);
  byId("shown").scrollIntoView();
}

byId("name").oninput = byId("order").onchange = () => showPhotos(0);
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
byId("close").onclick = () => byId("detail").close();
byId("clear").onclick = () => {
  filter.verdict = filter.readiness = filter.reason = null;
  byId("name").value = "";
  byId("name").focus();
  showPhotos(0);
};
useWords(batch.words);
translatePage();
showAbout();
showTotals();
showNextSteps();
showChart();
showPhotos(0);
