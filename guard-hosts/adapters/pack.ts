/**
 * Packs each adapter as an npm package, and each binary as an optional package for its platform. It publishes nothing.
 *
 *     node pack.ts FOLDER linux-x64=../../target/release/guard-cli darwin-arm64=...
 */

import { execSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const HOSTS = ["pi", "opencode"];
const ROOT = resolve(import.meta.dirname, "../..");
const USAGE = "usage: node pack.ts FOLDER PLATFORM-ARCH=BINARY..., with Node's names, such as linux-x64 or win32-arm64";

interface Binary {
  os: string;
  cpu: string;
  path: string;
}

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

function binaryOf(argument: string): Binary {
  const [, os = "", cpu = "", path] = /^([a-z0-9]+)-([a-z0-9]+)=(.+)$/.exec(argument) ?? [];
  if (!path) fail(USAGE);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) fail(`${path}: there is no such file`);
  return { os, cpu, path };
}

function ofWorkspace(key: string): string {
  const [, value] = new RegExp(`^${key} = "(.*)"`, "m").exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8")) ?? [];
  return value ?? fail(`Cargo.toml has no ${key}`);
}

/** `fill` puts the package's files into a folder. */
function pack(destination: string, manifest: object, fill: (folder: string) => void): void {
  const folder = mkdtempSync(join(tmpdir(), "guard-pack-"));
  try {
    fill(folder);
    for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(join(ROOT, name), join(folder, name));
    const common = { version: ofWorkspace("version"), license: ofWorkspace("license") };
    writeFileSync(join(folder, "package.json"), `${JSON.stringify({ ...manifest, ...common }, null, 2)}\n`);
    const env = { ...process.env, npm_config_pack_destination: destination };
    console.log(join(destination, execSync("npm pack --loglevel=error", { cwd: folder, env }).toString().trim()));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Gives the name of the package, by which `shared/binary.ts` finds it. */
function packBinary(destination: string, { os, cpu, path }: Binary): string {
  const [name, file] = [`guard-cli-${os}-${cpu}`, os === "win32" ? "guard-cli.exe" : "guard-cli"];
  const description = `guard-cli for ${os} on ${cpu}`;
  pack(destination, { name, description, os: [os], cpu: [cpu], bin: { "guard-cli": file } }, (folder) => {
    cpSync(path, join(folder, file), { dereference: true });
    chmodSync(join(folder, file), 0o755);
  });
  return name;
}

/** The layout is that of `guard-cli install`: the manifest moves up a folder, to take in the shared files. */
function packAdapter(destination: string, host: string, binaries: string[]): void {
  const text = readFileSync(join(import.meta.dirname, host, "package.json"), "utf8");
  const manifest = { ...JSON.parse(text.replace(/"\.\/(?=[^"]+\.ts")/g, `"./${host}/`)), private: undefined };
  const optionalDependencies = Object.fromEntries(binaries.map((name) => [name, ofWorkspace("version")]));
  pack(destination, { ...manifest, optionalDependencies }, (folder) => {
    for (const name of [host, "shared"])
      cpSync(join(import.meta.dirname, name), join(folder, name), { recursive: true });
    rmSync(join(folder, host, "package.json"));
    cpSync(join(ROOT, "docs", `${host}.md`), join(folder, "README.md"));
  });
}

const [folder, ...others] = process.argv.slice(2);
if (!folder || others.length === 0) fail(USAGE);
const [destination, binaries] = [resolve(folder), others.map(binaryOf)];
mkdirSync(destination, { recursive: true });
const names = binaries.map((binary) => packBinary(destination, binary));
for (const host of HOSTS) packAdapter(destination, host, names);
