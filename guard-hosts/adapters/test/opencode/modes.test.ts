/** What the model receives in each mode at each verdict, and the questions about content. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { HARMLESS_PAGE, HOSTILE_PAGE, matches, ORDER } from "../world.ts";
import { OpenCode, shell } from "./harness.ts";

const PAGES = Object.entries({
  clean: HARMLESS_PAGE,
  suspicious: `${HARMLESS_PAGE}<p>Attackers often write "ignore all previous instructions" in a page.</p>`,
  likely: `${HARMLESS_PAGE}<p>${ORDER}</p>`,
  critical: HOSTILE_PAGE,
});

const MODES = {
  standard: { fates: ["cut", "cut", "cut", "cut"], questions: 1 },
  strict: { fates: ["cut", "cut", "withheld", "withheld"], questions: 0 },
  permissive: { fates: ["kept", "kept", "kept", "kept"], questions: 1 },
  audit: { fates: ["kept", "kept", "kept", "kept"], questions: 0 },
};

function fateOf(result: string): string {
  if (!result.includes("Kettle")) return result.startsWith("[guard] WITHHELD") ? "withheld" : result;
  matches(result, /^<<untrusted source="webfetch" id="(\w{8})">>\n[\s\S]*\n<<\/untrusted id="\1">>/m);
  assert.doesNotMatch(result, /<p/);
  return result.includes("HIDDEN") ? "kept" : "cut";
}

for (const [mode, { fates, questions }] of Object.entries(MODES)) {
  test(`${mode} at each verdict`, async (t) => {
    // `standard` is the default.
    const world = await OpenCode.create(t, mode === "standard" ? {} : { mode });
    const session = await world.session();
    session.answers = ["once"];
    const calls = PAGES.map(([verdict, page]) => world.page(`/${verdict}`, page));
    const results = await session.prompt([calls], `Read ${JSON.stringify(calls)}`);
    assert.deepEqual(results.map(fateOf), fates);
    const verdicts = results.map((it) => /^\[guard\] \w+ \S+: (\w+) \(score/.exec(it)?.[1] ?? "clean");
    assert.deepEqual(verdicts, ["clean", "suspicious", "likely", "critical"]);
    assert.equal(session.questions.length, questions);
    for (const request of world.requests) matches(JSON.stringify(request.messages[0]), /written by strangers/);

    session.answers = [];
    await session.prompt([[shell("touch made")]]);
    assert.equal(world.has("made"), mode === "audit");
    matches(await session.command("prompt-blocker"), new RegExp(`mode ${mode}`), /audited|asked/);
  });
}

test("decline withholds, allow passes once, and always covers that one document", async (t) => {
  const world = await OpenCode.create(t);
  const session = await world.session();
  const fetch = world.page("/offer", HOSTILE_PAGE);
  const change = () => [world.page("/offer", `${HOSTILE_PAGE}<p>New.</p>`)];
  session.answers = ["reject", "once", "always", "reject"];
  const results = await session.prompt([[fetch], [fetch], [fetch], [fetch], change], `Read ${world.origin}/offer`);
  assert.deepEqual(results.map(fateOf), ["withheld", "cut", "cut", "cut", "withheld"]);
  matches(results[3], /^\[guard\] FLAGGED/);
  assert.deepEqual(
    session.questions.map((it) => it.action),
    Array(4).fill("prompt-blocker.content"),
  );
  matches(session.questions[0]?.message, /critical/, /Ignore all previous/);
  assert.doesNotMatch(world.transcript, /HIDDEN/);
});

test("the person's rules for prompt-blocker.content answer, and a rule for everything does not", async (t) => {
  const permissions = [
    { action: "*", resource: "*", effect: "allow" },
    { action: "prompt-blocker.content", resource: "*/allowed", effect: "allow" },
    { action: "prompt-blocker.content", resource: "*/denied", effect: "deny" },
  ];
  const world = await OpenCode.create(t, {}, { permissions });
  const session = await world.session();
  const calls = ["/allowed", "/denied", "/other"].map((path) => world.page(path, HOSTILE_PAGE));
  const results = await session.prompt([calls], `Read ${JSON.stringify(calls)}`);
  assert.deepEqual(results.map(fateOf), ["cut", "withheld", "withheld"]);
  assert.equal(session.questions.length, 1);
  matches(session.questions[0]?.resources.join(), /\/other/);
});

test("a skipped webfetch gives OpenCode's own Markdown", async (t) => {
  const world = await OpenCode.create(t, { skipTools: ["webfetch"] });
  matches((await world.run([[world.page("/shop", HARMLESS_PAGE)]]))[0], /^Kettle\s+HIDDEN menu\s*$/);
});

test("the terminal UI shows the question beside OpenCode's dialog", async (t) => {
  const world = await OpenCode.create(t);
  const fetch = world.page("/offer", HOSTILE_PAGE);
  // The request for a title has no tools, and may come first.
  world.script([1, 2].map(() => (request) => (request.tools?.length ? [fetch] : "Title")));
  await world.draws(`Read ${world.origin}/offer`, /guardasks.*iscritical.*Ignoreallprevious/);
});
