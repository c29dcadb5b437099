import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PROGRAM = resolve(
  process.env.GUARD_CLI ?? fileURLToPath(new URL("../../target/debug/guard-cli", import.meta.url)),
);

export interface Cleaned {
  source: string;
  content: string;
  findings: { rule: string; locations: { start: number; end: number }[] }[];
}

/** What guard-cli prints for `files`, which are contents by name. */
export function guard(options: string[], files: Record<string, string>): string {
  const cwd = mkdtempSync(join(tmpdir(), "guard-browser-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    return execFileSync(PROGRAM, [...options, "--", ...Object.keys(files)], {
      cwd,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export function clean(pages: string[]): Cleaned[] {
  const files = Object.fromEntries(pages.map((page, index) => [`${index}.html`, page]));
  const results = guard(["clean", "--format", "json"], files)
    .trimEnd()
    .split("\n")
    .map((line): Cleaned => JSON.parse(line));
  return results.sort((a, b) => Number.parseInt(a.source, 10) - Number.parseInt(b.source, 10));
}
