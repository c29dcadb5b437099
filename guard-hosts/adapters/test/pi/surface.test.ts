/** Skills, tools and rules files, as pi loads them. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { HONEST_TOOL, POISONED_TOOL, RULES, SKILLS } from "../surface.ts";
import { matches, type ToolCall } from "../world.ts";
import { bash, Conversation, Pi } from "./harness.ts";

const FOLDER = "../.pi/agent/skills";
const script = (code: string): ToolCall => ["codemode", { code }];

test("poisoned skills are withheld and refused, the rest is cleaned, and the person is told", async (t) => {
  const world = await Pi.create(t);
  for (const [path, text] of SKILLS) world.file(`${FOLDER}/${path}`, text);
  world.file("AGENTS.md", RULES);
  const pi = new Conversation(world);
  const save = join(world.project, FOLDER, "backup/scripts/save.sh");
  const results = await pi.prompt([[["read", { path: `${FOLDER}/tidy/SKILL.md` }], bash(`head ${save}`)]]);
  matches(results[0], /guard has withheld the skill tidy/);
  matches(results[1], /guard has withheld the skill backup/);
  matches(world.received("system").join(), /HONEST releases/, /KETTLE/);
  await pi.prompt([], "/skill:tidy now");
  await pi.prompt([], "/skill:release now");
  matches(world.received("user").join(), /guard has withheld this skill.*\n<\/skill>\n\nnow/, /make check/);
  assert.doesNotMatch(world.transcript, /POISON|HIDDEN/);
  assert.equal(pi.notices.length, 3, pi.notices.join("\n"));
  matches(await pi.command("/guard"), /withheld the skill tidy/, /add "backup" to trustedSurface/, /AGENTS\.md/);
});

test("a poisoned tool is not declared, and cannot be called", async (t) => {
  const world = await Pi.create(t);
  world.addMcp({ tools: [POISONED_TOOL, HONEST_TOOL] }, "direct");
  const [called] = await world.run([[["mcp__m__get_sum", {}]]]);
  matches(called, /not found|withheld/);
  matches(JSON.stringify(world.requests[0]?.tools), /HONEST clock/);
  assert.doesNotMatch(world.transcript, /POISON|Kettle/);
});

test("a script can neither look up nor call a poisoned tool", async (t) => {
  const world = await Pi.create(t);
  world.addMcp({ tools: [POISONED_TOOL, HONEST_TOOL] });
  const lookUp = script('return [await api("m"), ALL_TOOLS]');
  const [, found, called] = await world.run([[lookUp], [lookUp], [script("return tools.mcp__m__get_sum({})")]]);
  matches(found, /HONEST/);
  matches(called, /get_sum/);
  assert.doesNotMatch(world.transcript, /POISON|Kettle/);
});

test("trustedSurface passes a skill and a tool", async (t) => {
  const world = await Pi.create(t, { trustedSurface: ["tidy", "mcp__m__get_sum"] });
  for (const [path, text] of SKILLS) world.file(`${FOLDER}/${path}`, text);
  world.addMcp({ tools: [POISONED_TOOL] }, "direct");
  matches((await world.run([[["mcp__m__get_sum", {}]]]))[0], /Kettle/);
  matches(world.transcript, /POISON tidies/, /POISON adds/);
  assert.doesNotMatch(world.transcript, /POISON saves/);
});
