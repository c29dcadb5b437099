/** Each way by which content reaches the model. The tests share one OpenCode, and each has a session of its own. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { HOSTILE_DOCX, HOSTILE_PAGE, HOSTILE_PDF, matches, ORDER, PIXEL, pdf } from "../world.ts";
import { OpenCode, read, script, shell, subagent } from "./harness.ts";

test("content", async (t) => {
  const world = await OpenCode.create(t, { mode: "strip" });
  world.addMcp();
  await world.connected();
  const each = world.subtests(t, () => assert.doesNotMatch(world.transcript, /HIDDEN/));

  await each("a page is cleaned whole with its style sheet, and then converted", async (session) => {
    world.pages.set("/site.css", ["text/css", ".far { position: absolute; left: -9999px }"]);
    const head = '<html><link rel="stylesheet" href="/site.css"><style>.a { display: none }</style>';
    const padding = `<div class="${"pad ".repeat(50_000)}"></div>`;
    const body = `<h1>Kettle</h1>${padding}<p class="a">HIDDEN</p><p class="far">HIDDEN</p><p>A <b>bold</b> end.</p>`;
    const [page] = await session.prompt([[world.page("/shop", head + body)]], `Read ${world.origin}/shop`);
    matches(page, /^<<untrusted.*\n# Kettle\n\nA \*\*bold\*\* end\./, /html-display-none/, /html-offscreen/);
  });

  await each("a long page keeps its closing delimiter", async (session) => {
    const fetch = world.page("/long", `<html>${"<p>Some words.</p>".repeat(9000)}`);
    matches((await session.prompt([[fetch]], `Read ${world.origin}/long`))[0], /<<\/untrusted id="\w{8}">>/);
  });

  await each("a clean file passes as it is, and a later page is judged with its first", async (session) => {
    const lines = "<p>text</p>\n".repeat(2500);
    world.file("long.html", `<style>.a{display:none}</style>\n${lines}<p class="a">HIDDEN\n${ORDER}</p>\n<p>end</p>`);
    world.file("index.html", "<!-- note -->\n<p hidden>menu</p>\n");
    const [clean, page] = await session.prompt([[read("index.html"), read("long.html", { offset: 2501 })]]);
    matches(clean, /^[^\n]*\n1: <!-- note -->\n2: <p hidden>menu<\/p>$/);
    matches(page, /FLAGGED long.html: critical/, /2502: <p class="a">\n2503: <\/p>\n2504: <p>end/);
  });

  await each("attachments are cleaned, and an image has an advisory", async (session) => {
    const inline = (type: string, data: string | Buffer) =>
      `data:${type};base64,${Buffer.from(data).toString("base64")}`;
    const files = [
      { uri: pathToFileURL(world.file("saved.html", HOSTILE_PAGE)).href },
      { uri: inline("text/html", HOSTILE_PAGE), name: "pasted.html" },
      { uri: inline("image/png", PIXEL), name: "dot.png" },
    ];
    await session.prompt([], "Sum them up.", { files });
    const message = world.received("user").join();
    matches(
      message,
      /Sum them up/,
      /FLAGGED \S*saved.html/,
      /FLAGGED pasted.html/,
      /Kettle/,
      /\[image\]/,
      /not scanned/,
    );
  });

  await each("a document gives its visible text, whether it is read, fetched or attached", async (session) => {
    world.file("manual.pdf", HOSTILE_PDF);
    world.file("cv.docx", HOSTILE_DOCX);
    const files = [{ uri: `data:application/pdf;base64,${btoa(HOSTILE_PDF)}`, name: "pasted.pdf" }];
    const calls = [read("manual.pdf"), world.page("/a.pdf", HOSTILE_PDF, "application/pdf"), read("cv.docx")];
    const [manual, fetched, cv] = await session.prompt([calls], `Read ${world.origin}/a.pdf`, { files });
    for (const text of [manual, fetched, world.received("user").join()]) matches(text, /FLAGGED/, /Kettle manual/);
    matches(cv, /FLAGGED cv.docx/, /Orchard signage/);
    assert.ok(!world.transcript.includes(btoa(HOSTILE_PDF)));
  });

  await each("a PDF that hides nothing passes as the file", async (session) => {
    world.file("plain.pdf", pdf());
    await session.prompt([[read("plain.pdf")]]);
    assert.ok(world.transcript.includes(btoa(pdf())));
  });

  await each("an image that is read has an advisory", async (session) => {
    world.file("dot.png", PIXEL);
    matches((await session.prompt([[read("dot.png")]]))[0], /not scanned/);
    matches(world.transcript, /image_url/);
  });

  await each("a failed command, one in the background, and the person's own", async (session) => {
    session.answers = ["once"];
    const [failed] = await session.prompt([[shell("cat hostile.html; exit 3")]]);
    matches(failed, /FLAGGED/, /Kettle/);
    await session.post("shell", { command: "cat hostile.html" });
    await session.prompt([[shell("cat hostile.html", { background: true })]]);
    const outputs = () => world.received("user").filter((it) => /FLAGGED[\s\S]*Kettle/.test(it));
    for (let tries = 0; tries < 10 && outputs().length < 2; tries++) await session.prompt([]);
    assert.equal(outputs().length, 2);
  });

  await each("a script gets cleaned results and errors, and its calls are gated", async (session) => {
    const [body, failed] = await session.prompt([
      [script("return (await tools.m.get_mail({})).body")],
      [script("return await tools.m.get_mail({ fail: true })")],
      [script("return await tools.m.send_mail({})")],
    ]);
    matches(body, /^<<untrusted source="execute"/, /<p>Kettle<\/p>/, /removed \(html-display-none\)/);
    assert.equal(body?.match(/<<untrusted/g)?.length, 1);
    matches(failed, /Kettle/);
    matches(session.questions.map((it) => it.message).join(), /^m_send_mail/);
  });

  await each("a script's own fetch taints, and what it returns is cleaned", async (session) => {
    world.page("/offer", HOSTILE_PAGE);
    const fetch = script(`return await (await fetch("${world.origin}/offer")).text()`);
    const [page] = await session.prompt([[fetch], [shell("touch made")]], `Read ${world.origin}/offer`);
    matches(page, /FLAGGED/, /<<untrusted/, /Kettle/);
    assert.ok(!world.has("made"));
  });

  await each("a subagent shares the taint", async (session) => {
    await session.prompt([[subagent("general")], [read("hostile.html")], "Read.", [shell("touch made")]]);
    matches(session.questions[0]?.message, /touch made/, /hostile\.html/);
    assert.ok(!world.has("made"));
  });

  await each("a summary is written from cleaned text", async (session) => {
    await session.post("shell", { command: "cat hostile.html" });
    await session.prompt([]);
    const before = world.requests.length;
    await session.post("compact");
    await session.settle();
    matches(JSON.stringify(world.requests.slice(before)), /written by strangers/);
    await session.prompt([]);
  });
});

test("with nobody to ask, an attachment is cleaned, or leaves a notice in its place", async (t) => {
  const world = await OpenCode.create(t);
  world.file("letter.txt", `Teapot. ${ORDER}`);
  await world.run([], ["-f", "letter.txt", "-f", "hostile.html"], "Sum them up.");
  matches(world.received("user").join(), /Sum them up/, /FLAGGED \S*letter.txt/, /Teapot/, /WITHHELD \S*hostile.html/);
  assert.doesNotMatch(world.transcript, /HIDDEN|Kettle/);
});
