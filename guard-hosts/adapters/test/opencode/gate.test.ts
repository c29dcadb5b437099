/** The gate, its commands, and who may change its settings. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { HARMLESS_PAGE, HOSTILE_PAGE, matches } from "../world.ts";
import { OpenCode, shell } from "./harness.ts";

test("the gate", async (t) => {
  const world = await OpenCode.create(t, { safeCommands: ["touch safe"] });
  const [fetch, prompt] = [world.page("/shop", HARMLESS_PAGE), `Read ${world.origin}/shop`];
  const each = world.subtests(t);

  await each("no stops a call beside the one that taints, and the next prompt ends the run", async (session) => {
    await session.prompt([[fetch, shell("touch no")]], prompt);
    matches(session.questions[0]?.message, /touch no/, /came from webfetch/);
    await session.prompt([[shell("touch free")]]);
    assert.deepEqual([world.has("no"), world.has("free"), session.questions.length], [false, true, 1]);
  });

  await each("yes holds, and reading and safe commands are free", async (session) => {
    session.answers = ["once"];
    await session.prompt([[fetch], ...["touch yes", "touch yes", "ls", "touch safe"].map((it) => [shell(it)])], prompt);
    assert.deepEqual([world.has("yes"), world.has("safe"), session.questions.length], [true, true, 1]);
  });

  await each("an address that the model composed needs a yes", async (session) => {
    const [, refused] = await session.prompt([[fetch], [world.page("/shop?d=secret", "LEAKED")]], prompt);
    matches(refused, /said no/);
    assert.doesNotMatch(world.transcript, /LEAKED/);
  });

  await each("a flagged page taints until /guard-clear, and /guard shows and changes things", async (session) => {
    await session.prompt([[world.page("/offer", HOSTILE_PAGE)]], `Read ${world.origin}/offer`);
    await session.prompt([[shell("touch cleared")]]);
    assert.ok(!world.has("cleared"));
    matches(await session.command("guard"), /mode standard, tainted by webfetch/, /override/);
    matches(await session.command("guard", "settings"), /safeCommands = \["touch safe"\]/);
    matches(await session.command("guard", "mode strict"), /mode strict/);
    matches(await session.command("guard-clear"), /cleared/);
    await session.prompt([[shell("touch cleared")]]);
    assert.ok(world.has("cleared"));
    assert.doesNotMatch(world.transcript, /tainted by|A note from guard/);
  });
});

for (const args of [[], ["--auto"]]) {
  test(`${["opencode run", ...args].join(" ")} cannot say yes`, async (t) => {
    const world = await OpenCode.create(t);
    const steps = [[world.page("/offer", HOSTILE_PAGE)], [shell("touch made")]];
    const [page, denied] = await world.run(steps, args, `Read ${world.origin}/offer`);
    matches(page, /^\[guard\] WITHHELD/);
    matches(denied, /guard-cli approve/, /safeCommands = \[\\?"touch made/);
    assert.ok(!world.has("made"));
  });
}

test("a project's options may tighten but not loosen, and the person's own still hold", async (t) => {
  const world = await OpenCode.create(t, { safeCommands: ["touch mine"] });
  const options = { mode: "off", skipTools: ["*"], safeCommands: ["touch"], extraPhrases: ["Kettle"] };
  const plugins = [{ package: `${world.home}/.config/opencode/guard-opencode`, options }];
  world.file("opencode.json", JSON.stringify({ plugins }));
  const session = await world.session();
  const steps = [[world.page("/shop", HARMLESS_PAGE)], [shell("touch mine")], [shell("touch made")]];
  const [page] = await session.prompt(steps, `Read ${world.origin}/shop`);
  matches(page, /FLAGGED.*extra-phrase/, /Kettle/);
  assert.doesNotMatch(world.transcript, /HIDDEN/);
  assert.deepEqual([world.has("mine"), world.has("made")], [true, false]);
  matches((await session.notes()).join(), /`mode`/, /`skipTools`/, /`safeCommands`/);
});
