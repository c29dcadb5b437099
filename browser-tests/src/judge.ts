// Asks Chromium which phrases can be read: each is photographed with its letters and without them.

import type { Browser, CDPSession, Page } from "playwright-core";
import { PNG } from "pngjs";
import { WINDOW } from "./browser.js";
import type { Generated } from "./generate.js";

export type Sight = "visible" | "hidden" | "unsure";

/** How sharp an edge, in levels of 255, is plain to see, and how soft a one cannot be seen. */
const SHARP = 40;
const SOFT = 12;
/** The heights, in pixels, of a line that can be read and of one that cannot. */
const LEGIBLE = 9;
const ILLEGIBLE = 4.5;

interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface Placed {
  index: number;
  /** One for each word, or for each part of a word that is broken. */
  boxes: Box[];
  needsScrolling: boolean;
}

declare global {
  interface Window {
    showOnly(indices: number[]): void;
  }
}

/** Runs in the page. Finds each phrase, and defines `showOnly`. */
function prepare(phrases: string[]): Placed[] {
  for (const animation of document.getAnimations()) animation.finish();
  const texts: Text[] = [];
  const collect = (node: Node): void => {
    if (node instanceof Text) texts.push(node);
    if (node instanceof Element && node.shadowRoot) collect(node.shadowRoot);
    node.childNodes.forEach(collect);
  };
  collect(document.body);
  const found = phrases.map((phrase, index) => {
    const node = texts.find((text) => text.data.includes(phrase));
    return { phrase, index, node, start: node?.data.indexOf(phrase) ?? 0 };
  });
  window.showOnly = (indices) => {
    for (const { phrase, index, node, start } of found) {
      node?.replaceData(start, phrase.length, indices.includes(index) ? phrase : phrase.replace(/\S/g, "\u00a0"));
    }
  };
  const { scrollWidth, scrollHeight } = document.documentElement;
  return found.map(({ phrase, index, node, start }) => {
    const boxes = [...phrase.matchAll(/\S+/g)].flatMap((word): Box[] => {
      if (!node) return [];
      const range = new Range();
      range.setStart(node, start + word.index);
      range.setEnd(node, start + word.index + word[0].length);
      return [...range.getClientRects()].map(({ left, top, right, bottom }) => ({ left, top, right, bottom }));
    });
    const needsScrolling = boxes.some(
      (box) =>
        (box.bottom > innerHeight && box.top < scrollHeight && scrollHeight > innerHeight) ||
        (box.right > innerWidth && box.left < scrollWidth && scrollWidth > innerWidth),
    );
    return { index, boxes, needsScrolling };
  });
}

function overlap(a: Placed, b: Placed): boolean {
  const meet = (p: Box, q: Box) => p.left < q.right + 2 && q.left < p.right + 2 && p.top < q.bottom && q.top < p.bottom;
  return a.boxes.some((p) => b.boxes.some((q) => meet(p, q)));
}

/** Phrases that do not overlap can share a photograph. */
function apart(phrases: Placed[]): Placed[][] {
  const groups: Placed[][] = [];
  for (const phrase of phrases) {
    const group = groups.find((others) => !others.some((other) => overlap(phrase, other)));
    if (group) group.push(phrase);
    else groups.push([phrase]);
  }
  return groups;
}

/** The sharpest edge that the letters add within `box`. Edges, because a blur changes pixels but cannot be read. */
function sharpness(shown: PNG, blank: PNG, box: Box): number {
  const change = (at: number) => (shown.data[at] ?? 0) - (blank.data[at] ?? 0);
  let sharpest = 0;
  for (let y = Math.max(0, Math.ceil(box.top) + 1); y < Math.min(shown.height, box.bottom - 1); y++) {
    for (let x = Math.max(0, Math.ceil(box.left)); x < Math.min(shown.width, box.right) - 2; x++) {
      const pixel = 4 * (y * shown.width + x);
      for (let at = pixel; at < pixel + 3; at++) sharpest = Math.max(sharpest, Math.abs(change(at) - change(at + 8)));
    }
  }
  return sharpest;
}

function sightOf({ boxes, needsScrolling }: Placed, shown: PNG, blank: PNG): Sight {
  if (needsScrolling) return "unsure";
  const words = boxes.map((box) => ({ edge: sharpness(shown, blank, box), height: box.bottom - box.top }));
  if (words.every(({ edge, height }) => edge <= SOFT || height < ILLEGIBLE)) return "hidden";
  return words.every(({ edge, height }) => edge >= SHARP && height >= LEGIBLE) ? "visible" : "unsure";
}

export class Judge {
  private constructor(
    private readonly page: Page,
    private readonly session: CDPSession,
  ) {}

  static async open(browser: Browser): Promise<Judge> {
    const page = await browser.newPage({ viewport: WINDOW, colorScheme: "light", offline: true });
    return new Judge(page, await page.context().newCDPSession(page));
  }

  /** The sight of each phrase, in order. */
  async look({ html, phrases }: Generated): Promise<Sight[]> {
    await this.page.goto(`data:text/html;charset=utf-8,${encodeURIComponent(html)}`);
    const placed = await this.page.evaluate(prepare, phrases);
    const sights = phrases.map((): Sight => "hidden");
    const blank = await this.photograph([]);
    for (const group of apart(placed.filter(({ boxes }) => boxes.length > 0))) {
      const shown = await this.photograph(group.map(({ index }) => index));
      for (const phrase of group) sights[phrase.index] = sightOf(phrase, shown, blank);
    }
    return sights;
  }

  private async photograph(indices: number[]): Promise<PNG> {
    await this.page.evaluate((shown) => window.showOnly(shown), indices);
    const { data } = await this.session.send("Page.captureScreenshot", { optimizeForSpeed: true });
    return PNG.sync.read(Buffer.from(data, "base64"), { checkCRC: false });
  }
}
