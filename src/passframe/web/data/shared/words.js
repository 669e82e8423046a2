// Texts in the reader's language. English is the source, and the key of the gettext catalogues.

const PLURAL_ORDER = ["zero", "one", "two", "few", "many", "other"];
const ATTRIBUTES = ["title", "placeholder", "aria-label", "alt"];
let words = { lang: "en", dir: "ltr", texts: {} };
const inEnglish = new WeakMap();

export const currentLang = () => words.lang;

export function useWords(given) {
  words = given;
  Object.assign(document.documentElement, { lang: words.lang, dir: words.dir });
  return words;
}

/** From the server: in `lang`, or else in the browser's language. The answer lists the `languages` too. */
export async function loadWords(lang) {
  const response = await fetch(`api/words${lang ? `?lang=${encodeURIComponent(lang)}` : ""}`);
  if (response.ok) return useWords(await response.json());
  return lang ? loadWords() : words;
}

const formsOf = (text) => (Object.hasOwn(words.texts, text) ? words.texts[text] : null);
const filled = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);

/** Give the text as one literal, so that it can be extracted. `values` fills each {name}. */
export const t = (text, values = {}) => filled(formsOf(text)?.[0] ?? text, values);

/** The form that suits the count, which fills {n}. */
export function tn(one, many, n, values = {}) {
  const forms = formsOf(one) ?? [one, many];
  const rules = new Intl.PluralRules(formsOf(one) ? words.lang : "en");
  const categories = PLURAL_ORDER.filter((name) => rules.resolvedOptions().pluralCategories.includes(name));
  const form = forms[categories.indexOf(rules.select(n))] ?? forms.at(-1);
  return filled(form, { n: n.toLocaleString(words.lang), ...values });
}

/** Translates the HTML's own texts, but for those under translate="no". Call it before adding any. */
export function translatePage(root = document.documentElement) {
  if (!inEnglish.has(root)) inEnglish.set(root, textsUnder(root));
  for (const [node, english] of inEnglish.get(root)) {
    const key = english.trim().replace(/\s+/g, " ");
    node.nodeValue = english.replace(english.trim(), () => t(key));
  }
}

function textsUnder(root) {
  const elements = [root, ...root.querySelectorAll(":not(script, style)")];
  return elements
    .filter((element) => element.translate !== false)
    .flatMap((element) => [
      ...[...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE),
      ...ATTRIBUTES.flatMap((name) => element.getAttributeNode(name) ?? []),
    ])
    .filter((node) => node.nodeValue.trim())
    .map((node) => [node, node.nodeValue]);
}
