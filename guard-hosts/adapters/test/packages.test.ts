/** The packed files, which each real host installs by itself from a registry on the loopback. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { OpenCode } from "./opencode/harness.ts";
import { inbox, Pi } from "./pi/harness.ts";
import { ADAPTERS, BINARY, HARMLESS_PAGE, matches, type World } from "./world.ts";

const FOLDER = mkdtempSync(join(tmpdir(), "guard-packed-"));
const PLATFORM = `${process.platform}-${process.arch}`;

before(() => {
  const foreign = join(FOLDER, "foreign");
  writeFileSync(foreign, "For another platform.");
  execFileSync("node", [join(ADAPTERS, "pack.ts"), FOLDER, `${PLATFORM}=${BINARY}`, `win32-arm64=${foreign}`]);
});
after(() => rmSync(FOLDER, { recursive: true }));

function serveRegistry(world: World): void {
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".tgz"))) {
    const manifest = JSON.parse(execFileSync("tar", ["-xOf", join(FOLDER, file), "package/package.json"]).toString());
    const { name, version } = manifest;
    const versions = { [version]: { ...manifest, dist: { tarball: `${world.origin}/${file}` } } };
    world.pages.set(`/${file}`, ["application/octet-stream", readFileSync(join(FOLDER, file))]);
    world.pages.set(`/${name}`, [
      "application/json",
      JSON.stringify({ name, "dist-tags": { latest: version }, versions }),
    ]);
  }
  world.file("../.npmrc", `registry=${world.origin}/\naudit=false\nfund=false\nupdate-notifier=false\n`);
  world.env.npm_config_registry = world.origin;
}

/** Installs, and checks that the one binary which came along is this platform's, and that it finds all in order. */
async function install(world: World, program: string, args: string[]): Promise<void> {
  serveRegistry(world);
  const { status, output } = await world.exec(program, args);
  assert.equal(status, 0, output);
  const files = readdirSync(world.home, { recursive: true, encoding: "utf8" });
  const [binary = "", ...others] = files.filter((path) => /guard-cli-\w+-\w+\/guard-cli(\.exe)?$/.test(path));
  assert.ok(binary.includes(PLATFORM) && others.length === 0, `${binary} ${others}`);
  const doctor = await world.exec(join(world.home, binary), ["doctor"]);
  matches(doctor.output, /loads it, and a hidden marker was cut/);
  assert.equal(doctor.status, 0, doctor.output);
}

test("pi installs and runs guard-pi", async (t) => {
  const world = await Pi.create(t, null);
  await install(world, "pi", ["install", "npm:guard-pi"]);
  matches((await world.run([[inbox()]]))[0], /^<<untrusted/, /Kettle/);
  matches(world.received("system").join(), /SKILL\.md/);
  assert.doesNotMatch(world.transcript, /HIDDEN/);
  matches((await world.exec(BINARY, ["install", "pi"])).output, /pi remove npm:guard-pi/);
});

test("OpenCode installs and runs guard-opencode", async (t) => {
  const world = await OpenCode.create(t, null);
  await install(world, "opencode", ["plugin", "add", "guard-opencode"]);
  const [page] = await world.run([[world.page("/shop", HARMLESS_PAGE)]], [], `Read ${world.origin}/shop`);
  matches(page, /^<<untrusted/, /Kettle/);
  matches(world.transcript, /document-reviewer/);
  await (await world.session()).prompt([]);
  const plugins = await world.api<{ id: string; features: object }[]>("plugin");
  assert.deepEqual(plugins.find((it) => it.id === "guard")?.features, { server: true, tui: true });
  assert.doesNotMatch(world.transcript, /HIDDEN/);
});
