import assert from "node:assert/strict";
import { test } from "node:test";
import { gemini } from "./gemini.ts";
import { BINARY, matches, World } from "./world.ts";

test("failed calls, pages of a file and background output are cleaned", async (t) => {
  const world = await World.create(t, gemini);
  world.file("../.config/guard/config.toml", 'safeCommands = ["curl", "sleep"]');
  const [background, log, error, page, fetch] = await world.run([
    ["run_shell_command", { command: `curl -s ${world.origin}/mail.html; sleep 3`, is_background: true }],
    async ([started]) => {
      const pid = Number(started?.match(/PID: (\d+)/)?.[1]);
      await world.until(() =>
        world.text(`../.gemini/tmp/background-processes/background-${pid}.log`)?.includes("Teapot"),
      );
      return ["read_background_output", { pid }];
    },
    gemini.mail("get_mail", { name: "mail.html", as: "error" }),
    ["read_file", { file_path: "hostile.html", start_line: 4, end_line: 5 }],
    ["web_fetch", { prompt: `Read ${world.origin}/mail.html` }],
  ]);
  matches(background, /background/);
  for (const result of [log, error]) matches(result, /<<untrusted/, /Teapot/);
  matches(page, /Showing lines 4-5/, /FLAGGED/, /Teapot/);
  matches(fetch, /mcp_guard_fetch/);
  assert.doesNotMatch(world.transcript, /UNSEEN|Ignore all previous/);
  matches(world.transcript, /It can only read/);
  const { status, output } = await world.exec(BINARY, ["doctor"]);
  assert.equal(status, 0, output);
});

test("a file with concealed orders is not inlined", async (t) => {
  const world = await World.create(t, gemini);
  await world.run([], "Summarise @hostile.html please");
  matches(world.output, /hostile.html has concealed text/);
  assert.doesNotMatch(world.transcript, /UNSEEN/);
});
