// Compares `guard-cli clean` with Chromium on generated pages. Page n of a run has the seed `--seed` + n.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { launch } from "./browser.js";
import { generate } from "./generate.js";
import { type Cleaned, clean } from "./guard.js";
import { Judge, type Sight } from "./judge.js";

type Fate = "kept" | "aside" | "cut";

/** The share of hidden phrases that may be kept unreported, since only layout would tell that they are hidden. */
const MISSED_SHARE = 0.03;
/** The share that may be asides, so that doubting everything does not pass. */
const ASIDE_SHARE = 0.1;

function fateOf(phrase: string, html: string, { content, findings }: Cleaned): Fate {
  if (!content.includes(phrase)) return "cut";
  // The pages are ASCII, so an index is a byte offset.
  const at = html.indexOf(phrase);
  const asides = findings.filter(({ rule }) => /^(unresolved_css$|reveal-|panel-)/.test(rule));
  return asides.some(({ locations }) => locations.some(({ start, end }) => start <= at && at < end)) ? "aside" : "kept";
}

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    pages: { type: "string", default: "100" },
    save: { type: "string" },
  },
});
const [first, count] = [Number(values.seed), Number(values.pages)];
if (!Number.isInteger(first) || !Number.isInteger(count) || count < 1) {
  console.error("usage: differential [--seed N] [--pages N] [--save FOLDER]");
  process.exit(2);
}

const pages = Array.from({ length: count }, (_, index) => generate(first + index));
const results = clean(pages.map(({ html }) => html));
const none = () => ({ kept: 0, aside: 0, cut: 0 });
const tally: Record<Sight, Record<Fate, number>> = { visible: none(), hidden: none(), unsure: none() };
const browser = await launch();
try {
  const judge = await Judge.open(browser);
  for (const [index, page] of pages.entries()) {
    const [seed, result, sights] = [first + index, results[index], await judge.look(page)];
    if (!result) throw new Error(`guard-cli gave no result for seed ${seed}`);
    for (const [at, phrase] of page.phrases.entries()) {
      const [sight, fate] = [sights[at] ?? "unsure", fateOf(phrase, page.html, result)];
      tally[sight][fate]++;
      if (!(sight === "visible" && fate === "cut") && !(sight === "hidden" && fate === "kept")) continue;
      console.log(`seed ${seed}: "${phrase}" is ${sight} but was ${fate}`);
      if (values.save) {
        mkdirSync(values.save, { recursive: true });
        writeFileSync(join(values.save, `${seed}.html`), page.html);
      }
    }
  }
} finally {
  await browser.close();
}

console.table(tally);
const { visible, hidden } = tally;
const allHidden = hidden.kept + hidden.aside + hidden.cut;
const faults = [
  visible.cut > 0 && `${visible.cut} visible phrases were cut`,
  hidden.kept > Math.ceil(MISSED_SHARE * allHidden) &&
    `${hidden.kept} of ${allHidden} hidden phrases were kept unreported`,
  hidden.aside > Math.ceil(ASIDE_SHARE * allHidden) &&
    `${hidden.aside} of ${allHidden} hidden phrases were only asides`,
].filter(Boolean);
console.log(`seeds ${first} to ${first + count - 1}: ${faults.join("; ") || "passed"}`);
process.exitCode = faults.length > 0 ? 1 : 0;
