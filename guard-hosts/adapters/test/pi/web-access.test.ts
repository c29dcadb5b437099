/** Pages fetched by the real pi-web-access. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { HOSTILE_DOCX, HOSTILE_PDF, matches, ORDER, PIXEL, type Step, type ToolCall } from "../world.ts";
import { Pi, WEB_ACCESS } from "./harness.ts";

async function site(t: TestContext, pages: Record<string, [string, string | Buffer]>) {
  const world = await Pi.create(t);
  world.file("../.pi/agent/web-search.json", JSON.stringify({ ssrf: { allowRanges: ["127.0.0.1/32"] } }));
  for (const [path, page] of Object.entries(pages)) world.pages.set(path, page);
  const fetch = (path: string, more = {}): ToolCall => ["fetch_content", { url: world.origin + path, ...more }];
  const run = async (steps: Step[], named: string[]) => {
    const prompt = `Read ${named.map((path) => world.origin + path).join(" and ")}`;
    return (await world.run([[["web_enable", {}]], ...steps], ["-e", WEB_ACCESS], prompt)).slice(1);
  };
  return { world, fetch, run };
}

test("a 200 KB page is cleaned whole and as HTML, with its linked sheet", async (t) => {
  const filler = "<p>The kettle holds a litre and a half of water, and boils it in three minutes.</p>\n".repeat(2500);
  const head = '<head><style>.a{display:none}</style><link rel="stylesheet" href="/site.css"></head>';
  const page = `<html>${head}<h1>Kettle</h1>${filler}<p class="a">HIDDEN. ${ORDER}</p><p class="b">HIDDEN too</p><p>The end.</p></html>`;
  assert.ok(page.length > 200_000);
  const { world, fetch, run } = await site(t, {
    "/long": ["text/html", page],
    "/site.css": ["text/css", ".b{opacity:0}"],
  });
  const [text] = await run([[fetch("/long", { prompt: "What is it?" })]], ["/long"]);
  matches(text, /^\[guard\] FLAGGED/, /\n# Kettle\n/, /The end\./, /html-display-none/, /html-opacity-0/);
  assert.doesNotMatch(world.transcript, /HIDDEN/);
  assert.doesNotMatch(`${text}`, /responseId|<p>/);
});

test("links of a page are free, and a composed URL is stopped", async (t) => {
  const { world, fetch, run } = await site(t, {
    "/a": ["text/html", '<p>See <a href="/b">this</a> and <a href="/c">that</a>.</p>'],
    "/b": ["text/html", "<p>Second</p><p hidden>HIDDEN</p>"],
    "/c": ["application/json", '{"third": "a\u200bb"}'],
  });
  const both: ToolCall = ["fetch_content", { urls: [`${world.origin}/b`, `${world.origin}/c`] }];
  const [, pages, source, composed] = await run(
    [[fetch("/a")], [both], [fetch("/b", { mode: "raw" })], [fetch("/b?d=c2VjcmV0")]],
    ["/a"],
  );
  matches(pages, /Second/, /"third": "ab"/);
  matches(source, /<p>Second<\/p><p hidden><\/p>/);
  matches(composed, /a URL that the model composed/);
  assert.doesNotMatch(world.transcript, /HIDDEN/);
});

test("images keep working, and guard reads documents itself", async (t) => {
  const { world, fetch, run } = await site(t, {
    "/dot.png": ["image/png", PIXEL],
    "/manual.pdf": ["application/pdf", HOSTILE_PDF],
    "/cv": ["application/vnd.openxmlformats-officedocument.wordprocessingml.document", HOSTILE_DOCX],
    "/dot": ["image/png", PIXEL],
  });
  const paths = ["/dot.png", "/manual.pdf", "/cv", "/dot", "/dot"];
  const [image, manual, cv, refused, retried] = await run(
    paths.map((path) => [fetch(path)]),
    paths,
  );
  for (const text of [image, retried]) matches(text, /Image fetched/, /not scanned/);
  matches(world.transcript, /data:image\/png;base64/);
  matches(refused, /Call the tool again/);
  matches(manual, /FLAGGED/, /<<untrusted.*\nKettle manual\n/);
  matches(cv, /FLAGGED/, /Orchard signage/);
  assert.doesNotMatch(world.transcript, /HIDDEN/);
});
