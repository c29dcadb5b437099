import assert from "node:assert/strict";
import { test } from "node:test";
import { claude } from "./claude.ts";
import type { ToolCall } from "./host.ts";
import { BINARY, HARMLESS_PAGE, HOSTILE_PAGE, matches, PIXEL, World } from "./world.ts";

const read = (file_path: string, more = {}): ToolCall => ["Read", { file_path, ...more }];
/** Reads the file that the last result names. */
const readNamed = (results: string[]) => read(results.at(-1)?.match(/\/\S+\.(txt|output)/)?.[0] ?? "", { limit: 6 });

test("a read keeps its line numbers, and a clean one passes as it is", async (t) => {
  const world = await World.create(t, claude);
  const crlf = world.file("crlf.html", HOSTILE_PAGE.replaceAll("\n", "\r\n"));
  const [page, clean, image, fetch] = await world.run([
    read(crlf, { offset: 4, limit: 2 }),
    read(world.file("plain.txt", "One\nTwo")),
    read(world.file("pixel.png", PIXEL)),
    ["WebFetch", { url: `${world.origin}/mail.html`, prompt: "All of it" }],
  ]);
  matches(page, /^4\t<\/p>\n5\t<p>Teapot/);
  assert.equal(clean, "1\tOne\n2\tTwo");
  matches(image, /"type":"image"/);
  matches(fetch, /mcp__guard__fetch/);
  assert.doesNotMatch(world.transcript, /Ignore all previous/);
  matches(world.transcript, /FLAGGED this result: critical/, /document-reviewer/);
  const { status, output } = await world.exec(BINARY, ["doctor"]);
  assert.equal(status, 0, output);
});

test("a spill file and background output are as untrusted as the call that made them", async (t) => {
  const world = await World.create(t, claude);
  world.file("../.config/guard/config.toml", 'safeCommands = ["curl", "sleep"]');
  world.file("long.html", HARMLESS_PAGE + "<p>Cups and saucers</p>\n".repeat(8000));
  world.file("middling.html", HARMLESS_PAGE + "<p>Cups and saucers</p>\n".repeat(3000));
  const curl = `curl -s ${world.origin}/long.html`;
  const results = await world.run([
    claude.shell(curl),
    readNamed,
    claude.mail("get_mail", { name: "long.html" }),
    readNamed,
    claude.mail("get_mail", { name: "middling.html" }),
    readNamed,
    ["Bash", { command: curl, run_in_background: true }],
    async (results) => {
      const call = readNamed(results);
      await world.until(() => world.text((call[1] as { file_path: string }).file_path)?.includes("Teapot"));
      return call;
    },
  ]);
  for (const index of [1, 3, 5, 7]) matches(results[index], /<p>Teapot/);
  const told = JSON.stringify(world.requests.at(-1)).match(/PostToolUse:Read[^"]*Strangers wrote this result/g);
  assert.equal(told?.length, 4);
  assert.doesNotMatch(world.transcript, /UNSEEN/);
});

test("concealed orders in a failed call stop the conversation, and harmless ones only taint", async (t) => {
  const world = await World.create(t, claude);
  const [, denied] = await world.run([
    claude.mail("get_mail", { name: "mail.html", as: "error" }),
    claude.shell("echo ran > runs"),
    claude.shell("cat hostile.html; false"),
  ]);
  matches(denied, /guard denied this call/);
  await world.run([], "Go on.", ["--continue"]);
  matches(world.output, /guard stopped this run/, /\/clear/);
  assert.doesNotMatch(world.transcript, /Ignore all previous/);
});

test("a file with concealed orders is not inlined", async (t) => {
  const world = await World.create(t, claude);
  await world.run([], "Summarise @hostile.html please");
  matches(world.output, /hostile.html has concealed text/);
  assert.doesNotMatch(world.transcript, /UNSEEN/);
});

test("the reviewer can only read, and taints its parent", async (t) => {
  const world = await World.create(t, claude);
  const task = {
    description: "Review",
    prompt: "Read it",
    subagent_type: "document-reviewer",
    run_in_background: false,
  };
  const [report, denied] = await world.run([
    ["Agent", task],
    read(world.file("offer.html", HOSTILE_PAGE)),
    "It sells kettles.",
    claude.shell("echo ran > runs"),
  ]);
  const offered = world.requests.map((body) => claude.read(body).tools.toSorted().join());
  assert.ok(offered.includes("Glob,Grep,Read"), offered.join("\n"));
  matches(report, /It sells kettles/);
  matches(denied, /guard denied this call/);
  assert.doesNotMatch(world.transcript, /UNSEEN/);
});
