/** Skills, tools and rules files as OpenCode loads them, and the reviewer. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { HONEST_TOOL, POISONED_TOOL, RULES, SKILLS } from "../surface.ts";
import { type ModelRequest, matches, ORDER, type ToolCall } from "../world.ts";
import { OpenCode, read, script, shell, subagent } from "./harness.ts";

async function furnish(world: OpenCode): Promise<void> {
  for (const [path, text] of SKILLS) world.file(`.opencode/skills/${path}`, text);
  world.file("AGENTS.md", RULES);
  world.addMcp({ tools: [POISONED_TOOL, HONEST_TOOL], instructions: RULES.replace("KETTLE", "SERVER") });
  await world.connected();
}

test("the surface", async (t) => {
  // The reviewer's limits must hold against a rule that would lift them.
  const permissions = [{ action: "shell", resource: "*", effect: "allow" }];
  const world = await OpenCode.create(t, { mode: "strict" }, { permissions });
  await furnish(world);
  const each = world.subtests(t, () => assert.doesNotMatch(world.transcript, /POISON|HIDDEN/));

  await each("poisoned skills are withheld and refused, and the person is told", async (session) => {
    const [honest, own, loaded, ran] = await session.prompt([
      ["release", "guard", "tidy"].map((id): ToolCall => ["skill", { id }]),
      [shell("head .opencode/skills/backup/scripts/save.sh")],
    ]);
    matches(world.received("system").join(), /HONEST releases/, /content that guard has marked/);
    matches(honest, /make check/);
    matches(own, /Working with guard/);
    matches(loaded, /tidy/);
    matches(ran, /guard has withheld the skill backup/);
    matches((await session.notes()).join(), /withheld the skill tidy/, /add "backup" to trustedSurface/);
  });

  await each("a poisoned MCP tool is removed", async (session) => {
    const [called, honest] = await session.prompt(
      ["sum", "time"].map((it) => [script(`return tools.m.get_${it}({})`)]),
    );
    assert.doesNotMatch(`${called}`, /Kettle/);
    matches(honest, /Kettle/);
    matches(world.transcript, /HONEST clock/);
    matches(await session.command("guard"), /withheld the tool m_get_sum/);
  });

  await each("rules files and a server's instructions are cleaned", async (session) => {
    world.file("lib/AGENTS.md", RULES.replace("KETTLE", "NESTED"));
    world.file("lib/a.txt", "Text.");
    await session.prompt([[read("lib/a.txt")]]);
    matches(world.transcript, /KETTLE/, /NESTED/, /SERVER/);
  });

  await each("the reviewer is refused a shell, and its quotes do not get its report withheld", async (session) => {
    const report = `## Summary\nAn offer.\n\n## Suspicious content\nUntrusted quote:\n\`\`\`\n${ORDER}\n\`\`\``;
    let [offered, refusal]: [string[] | undefined, string | undefined] = [undefined, undefined];
    const finish = (request: ModelRequest) => {
      [offered, [refusal]] = [request.tools?.map((it) => it.function.name).sort(), world.received("tool")];
      matches(world.received("system").join(), /## Key facts/, /written by strangers/);
      return report;
    };
    const [result] = await session.prompt([[subagent("document-reviewer")], [shell("touch made")], finish]);
    assert.deepEqual(offered, ["glob", "grep", "read"]);
    matches(refusal, /shell|has only read, glob, grep/);
    assert.ok(!world.has("made") && session.questions.length === 0);
    matches(result, /An offer/, /Ignore all previous/);
    matches(world.received("system").join(), /to the document-reviewer subagent/);
  });
});

test("trustedSurface passes a skill and a tool, and the extras can be switched off", async (t) => {
  const options = { trustedSurface: ["tidy", "m_get_sum"], directive: false, skill: false, agent: false };
  const world = await OpenCode.create(t, options);
  await furnish(world);
  const session = await world.session();
  const [skill, tool] = await session.prompt([[["skill", { id: "tidy" }], script("return tools.m.get_sum({})")]]);
  matches(skill, /POISON/);
  matches(tool, /Kettle/);
  assert.doesNotMatch(world.transcript, /POISON saves|written by strangers|document-reviewer|guard has marked/);
});
