import { CONDITIONS, DECLARATIONS, KEYFRAMES, PLAIN, SELECTORS, SPECIAL } from "./features.js";
import { Random } from "./random.js";

export interface Generated {
  html: string;
  phrases: string[];
}

/** Few enough that a page nearly always fits the window. */
const SECTIONS = 6;
const DEPTH = 3;
/** The judge blanks letters, which moves nothing if all are of one width. Twice, or the default size is 13px. */
const BASE =
  "body,mtext{font-family:monospace,monospace}p,ul{margin:4px 0}body>main{display:flow-root;min-height:40px}";

class Generator {
  private readonly random: Random;
  private readonly rules: string[] = [];
  private readonly phrases: string[] = [];
  private elements = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  page(): Generated {
    const body = Array.from({ length: SECTIONS }, () => `<main>${this.element(DEPTH)}</main>`).join("\n");
    const sheet = [BASE, KEYFRAMES, "@layer base,theme;", ...this.rules].join("\n");
    return { html: `<!doctype html>\n<style>\n${sheet}\n</style>\n${body}\n`, phrases: this.phrases };
  }

  private phrase(): string {
    const phrase = `${this.random.pick(["brown", "quiet", "swift"])} hare${this.phrases.length} naps`;
    this.phrases.push(phrase);
    return phrase;
  }

  private content(depth: number): string {
    if (depth === 0 || this.random.chance(0.25)) return this.phrase();
    const inner = this.element(depth);
    return this.random.chance(0.5) ? inner + this.content(depth - 1) : inner;
  }

  private element(depth: number): string {
    return this.random.pick(this.random.chance(0.25) ? SPECIAL : PLAIN).replace(/[@*$]/g, (slot) => {
      if (slot === "@") return this.attributes();
      return slot === "*" ? this.content(depth - 1) : this.phrase();
    });
  }

  private attributes(): string {
    const name = `e${this.elements++}`;
    const inline: string[] = [];
    let kind = this.random.pick(Object.values(DECLARATIONS));
    for (let count = this.random.pick([0, 1, 1, 1, 2, 2, 3]); count > 0; count--) {
      const declarations = this.disguise(this.random.pick(kind));
      if (this.random.chance(0.35)) inline.push(declarations);
      else this.rules.push(this.rule(name, declarations));
      // Staying with a kind makes rules compete in the cascade.
      if (this.random.chance(0.6)) kind = this.random.pick(Object.values(DECLARATIONS));
    }
    return `id="${name}" class="${name}"${inline.length > 0 ? ` style="${inline.join(";")}"` : ""}`;
  }

  /** Passes the last value through a variable, or makes it important. */
  private disguise(declarations: string): string {
    const colon = declarations.lastIndexOf(":");
    const [head, value] = [declarations.slice(0, colon), declarations.slice(colon + 1)];
    const variable = `--v${this.elements}-${this.rules.length}`;
    if (this.random.chance(0.7)) return declarations;
    return this.random.pick([
      `${declarations}!important`,
      `${head}:var(--unset,${value})`,
      `${head}:var(${variable});${variable}:${value}`,
    ]);
  }

  private rule(name: string, declarations: string): string {
    const selector = this.random.pick(SELECTORS).replaceAll("N", name);
    const condition = this.random.pick(CONDITIONS);
    return this.random.pick([
      `${selector}{${declarations}}`,
      `${selector}{${declarations}}`,
      `${condition}{${selector}{${declarations}}}`,
      `${selector}{${condition}{${declarations}}}`,
      `main{& ${selector}{${declarations}}}`,
    ]);
  }
}

export function generate(seed: number): Generated {
  return new Generator(seed).page();
}
