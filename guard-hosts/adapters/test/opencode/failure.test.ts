/** Whatever happens to the binary, nothing raw reaches the model; and what `doctor` says. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { RULES, SKILLS } from "../surface.ts";
import { BINARY, HARMLESS_PAGE, HOSTILE_PAGE, matches } from "../world.ts";
import { OpenCode, shell } from "./harness.ts";

test("without the binary nothing passes and the person is warned, until it is back", async (t) => {
  const world = await OpenCode.create(t);
  for (const [path, text] of SKILLS) world.file(`.opencode/skills/${path}`, text);
  world.file("AGENTS.md", RULES);
  world.useBinary(undefined);
  const session = await world.session();
  const [fetch, prompt] = [world.page("/shop", HARMLESS_PAGE), `Read ${world.origin}/shop`];
  const files = [{ uri: pathToFileURL(world.file("saved.html", HOSTILE_PAGE)).href }];
  const results = await session.prompt([[fetch, shell("touch made")]], prompt, { files });
  assert.equal(results.length, 2);
  for (const result of results) matches(result, /could not be started \(ENOENT\).*guard-cli install/);
  assert.doesNotMatch(world.transcript, /Kettle|KETTLE|HONEST/);
  matches((await session.notes()).join(), /guard is not working/);
  matches(await session.command("guard"), /guard is not working.*guard-cli doctor/);

  world.useBinary(BINARY);
  matches((await session.prompt([[fetch]], prompt))[0], /^<<untrusted/);
  matches(world.transcript, /KETTLE/, /HONEST/, /document-reviewer/);
  assert.doesNotMatch(world.transcript, /HIDDEN|POISON/);
  assert.ok(!world.has("made"));
});

test("doctor sends its marker through OpenCode, and reports a project that switches the plugin off", async (t) => {
  const world = await OpenCode.create(t);
  const healthy = await world.exec(BINARY, ["doctor"]);
  matches(healthy.output, /ok +opencode: OpenCode loads it, and a hidden marker was cut \(mode standard\)/);
  assert.equal(healthy.status, 0);
  world.file("opencode.json", '{ "plugins": ["-guard"] }');
  const broken = await world.exec(BINARY, ["doctor"]);
  matches(broken.output, /FAULT opencode: \S*app\/opencode.json switches the plugin off/);
  assert.deepEqual([broken.status, world.requests.length], [1, 0]);
});
