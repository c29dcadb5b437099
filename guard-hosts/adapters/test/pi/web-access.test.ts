/** Pages fetched by the real pi-web-access. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { matches, ORDER, PIXEL, type Step, type ToolCall } from "../world.ts";
import { Pi, WEB_ACCESS } from "./harness.ts";

const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 44>>stream
BT /F 12 Tf 10 50 Td (Kettle manual) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;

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

test("images and PDF files keep working", async (t) => {
  const { world, fetch, run } = await site(t, {
    "/dot.png": ["image/png", PIXEL],
    "/manual.pdf": ["application/pdf", PDF],
    "/manual": ["application/pdf", PDF],
  });
  const paths = ["/dot.png", "/manual.pdf", "/manual", "/manual"];
  const [image, named, refused, retried] = await run(
    paths.map((path) => [fetch(path)]),
    paths,
  );
  matches(image, /Image fetched/, /not scanned/);
  matches(world.transcript, /data:image\/png;base64/);
  matches(refused, /Call the tool again/);
  for (const text of [named, retried]) matches(text, /^<<untrusted/, /Kettle manual|PDF extracted/);
});
