/** What holds in every host. */

import assert from "node:assert/strict";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { claude } from "./claude.ts";
import { codex, codexInCodeMode } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { BINARY, matches, World } from "./world.ts";

const HOSTS = { "Claude Code": claude, Codex: codex, "Codex in code mode": codexInCodeMode, "Gemini CLI": gemini };

for (const [title, host] of Object.entries(HOSTS)) {
  test(`${title}: hidden text is cut, and the gate holds a call until it is approved`, async (t) => {
    const world = await World.create(t, host);
    const append = host.shell("echo ran >> runs");
    const [, mail, structured, send, shell, listing, , again, local] = await world.run([
      host.shell("echo ran > untainted"),
      host.mail("get_mail", { name: "mail.html" }),
      host.mail("get_mail", { name: "mail.html", as: "structured" }),
      host.mail("send_mail", { name: "secrets" }),
      append,
      host.shell("ls | sort"),
      async () => {
        assert.equal(world.text("runs"), undefined);
        await world.approve();
        return append;
      },
      append,
      host.shell("cat hostile.html"),
    ]);
    assert.equal(world.text("untainted"), "ran\n", world.output);
    for (const result of [mail, structured]) {
      matches(result, /<<untrusted source=/, /Kettle/, /Teapot/, /1 hidden span removed/);
    }
    for (const result of [send, shell, again]) matches(result, /guard denied this call/, /guard-cli approve/);
    assert.equal(world.text("outbox"), undefined);
    matches(listing, /hostile\.html/);
    assert.equal(world.text("runs"), "ran\n");
    matches(local, /FLAGGED hostile.html: critical/, /Teapot/);
    assert.doesNotMatch(world.transcript, /UNSEEN/);
    matches(
      JSON.stringify(world.requests[0]),
      /was written by strangers/,
      /guard\/SKILL.md|content that guard has marked/,
    );
  });
}

for (const host of [claude, codex, gemini]) {
  test(`${host.name}: with the MCP proxy too, nothing is wrapped or held twice`, async (t) => {
    const world = await World.create(t, host, true);
    const send = host.mail("send_mail", { name: "reply" });
    const [page, mail, failed, held] = await world.run([
      host.own("fetch", { url: `${world.origin}/mail.html` }),
      host.mail("get_mail", { name: "mail.html" }),
      host.mail("get_mail", { name: "hostile.html", as: "error" }),
      send,
      async () => {
        await world.approve();
        return send;
      },
    ]);
    for (const result of [page, mail]) {
      matches(result, /Kettle/, /Teapot/, /1 hidden span removed/);
      assert.ok((result?.match(/<<untrusted|defused|FLAGGED/g)?.length ?? 0) <= 1, result);
    }
    matches(page, /Kettle(\n|\\n){2}Teapot/);
    matches(failed, /Teapot/, /FLAGGED/);
    matches(held, /guard denied this call/);
    assert.equal(world.text("outbox"), "reply\n");
    assert.doesNotMatch(world.transcript, /UNSEEN/);
  });

  test(`${host.name}: if the binary goes missing, no call runs`, async (t) => {
    const world = await World.create(t, host);
    const copy = join(world.home, "bin/guard-cli");
    copyFileSync(BINARY, copy);
    await world.exec(copy, ["install", host.name]);
    const [denied] = await world.run([
      () => {
        rmSync(copy);
        return host.shell("echo ran > runs");
      },
    ]);
    assert.equal(world.text("runs"), undefined);
    // Claude Code also ends the run, so its model hears nothing.
    if (host === claude) assert.equal(denied, undefined);
    else matches(denied, /guard could not run/);
    matches((await world.exec(BINARY, ["doctor"])).output, /FAULT .* which is gone/);
  });
}
