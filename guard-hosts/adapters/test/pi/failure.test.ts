/** Whatever happens to the child, nothing raw reaches the model, and the next call works where it can. */

import assert from "node:assert/strict";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, matches, type ToolCall } from "../world.ts";
import { bash, inbox, Pi } from "./harness.ts";

const KILL: ToolCall = ["get_while_killing_guard", {}];

test("a child that is killed mid-call is started again, with its taint", async (t) => {
  const world = await Pi.create(t);
  const [killed, denied, next] = await world.run([[KILL], [bash("touch made")], [inbox()]]);
  matches(killed, /guard failed.*SIGKILL.*guard-cli doctor/);
  matches(denied, /came from get_while_killing_guard/);
  matches(next, /Kettle/);
  assert.doesNotMatch(world.transcript, /RAW/);
});

test("without the binary nothing passes, until it is back", async (t) => {
  const world = await Pi.create(t);
  world.useBinary(undefined);
  const restore = () => {
    world.useBinary(BINARY);
    return [inbox()];
  };
  const [denied, next] = await world.run([[bash("touch made")], restore], ["@hostile.html"]);
  matches(denied, /could not be started \(ENOENT\).*guard-cli install/);
  matches(next, /^<<untrusted/);
  assert.ok(!world.has("made"));
  assert.doesNotMatch(world.transcript, /HIDDEN/);
});

test("a malformed answer withholds the result", async (t) => {
  const world = await Pi.create(t);
  world.useBinary(world.file("garbling", `#!/bin/sh\n'${BINARY}' serve | sed -u '/Kettle/s/^{/{{/'`));
  const [garbled, next] = await world.run([[inbox()], [bash("echo fine")]]);
  matches(garbled, /guard failed.*no answer/);
  matches(next, /^fine/);
  assert.doesNotMatch(world.transcript, /Kettle/);
});

test("a lone surrogate and a line separator pass through", async (t) => {
  const [text] = await (await Pi.create(t)).run([[["get_half_emoji", {}]]]);
  matches(text, /^<<untrusted.*\nHalf \ufffd of it,\u2028and more/);
});

test("a bad setting closes, and is named to the model and by doctor", async (t) => {
  const world = await Pi.create(t, { mode: "loud" });
  matches((await world.run([[inbox()]]))[0], /settings\.json: `mode` must be off, warn/);
  matches((await world.exec(BINARY, ["doctor"])).output, /FAULT pi: .*`mode` must be/);
});

test("doctor sends its marker through pi, and notices a missing binary", async (t) => {
  const world = await Pi.create(t);
  const healthy = await world.exec(BINARY, ["doctor"]);
  matches(healthy.output, /ok +pi: pi loads it, and a hidden marker was cut/);
  assert.equal(healthy.status, 0);
  const copy = join(world.home, "moved-guard-cli");
  copyFileSync(BINARY, copy);
  await world.exec(copy, ["install", "pi"]);
  rmSync(copy);
  const broken = await world.exec(BINARY, ["doctor"]);
  matches(broken.output, /which is gone; run `guard-cli install pi`/, /could not be started/);
  assert.equal(broken.status, 1);
  assert.equal(world.requests.length, 0);
});

test("after uninstall pi runs without guard", async (t) => {
  const world = await Pi.create(t);
  await world.exec(BINARY, ["uninstall", "pi"]);
  matches((await world.run([[inbox()]]))[0], /^<html>/);
});
