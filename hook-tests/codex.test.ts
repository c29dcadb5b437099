import assert from "node:assert/strict";
import { test } from "node:test";
import { codex } from "./codex.ts";
import { BINARY, HARMLESS_PAGE, matches, World } from "./world.ts";

test("a clean result stays as it is, a long one keeps its end, and a failed MCP call taints", async (t) => {
  const world = await World.create(t, codex);
  world.file("plain.txt", "Just words");
  world.file("long.html", HARMLESS_PAGE + "<p>Cups and saucers</p>\n".repeat(1000));
  const [, denied, plain, long] = await world.run([
    codex.mail("get_mail", { name: "plain.txt", as: "error" }),
    codex.shell("echo ran > runs"),
    codex.mail("get_mail", { name: "plain.txt" }),
    codex.mail("get_mail", { name: "long.html" }),
  ]);
  matches(denied, /guard denied this call/);
  matches(plain, /Output:\nJust words$/);
  matches(world.transcript, /Strangers wrote this result/);
  matches(long, /<<\/untrusted/, /All of it, cleaned, is in /);
  assert.doesNotMatch(long ?? "", /truncated|UNSEEN/);
});

test("doctor says whether Codex trusts the hooks", async (t) => {
  const world = await World.create(t, codex);
  matches((await world.exec(BINARY, ["doctor"])).output, /FAULT codex: the hooks are not yet trusted/);

  // This records what a person's yes in /hooks does.
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { id: 2, method: "hooks/list", params: {} },
  ];
  const input = requests.map((request) => `${JSON.stringify(request)}\n`).join("");
  const { output } = await world.exec("codex", ["app-server"], input, /"hooks":.*\n/);
  const listed = [...output.matchAll(/"key":"(.+?)".+?"currentHash":"(.+?)"/g)];
  const trust = listed.map(([, key, hash]) => `\n[hooks.state."${key}"]\ntrusted_hash = "${hash}"\n`);
  world.file("../.codex/config.toml", world.text("../.codex/config.toml") + trust.join(""));
  await world.exec(BINARY, ["install", "codex"]);
  const checked = await world.exec(BINARY, ["doctor"]);
  assert.equal(checked.status, 0, checked.output);
});
