/** Finds `guard-cli`. */

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/** The binary in the optional package that npm chose for this platform. */
function packaged(): string | undefined {
  const name = process.platform === "win32" ? "guard-cli.exe" : "guard-cli";
  try {
    return createRequire(import.meta.url).resolve(`guard-cli-${process.platform}-${process.arch}/${name}`);
  } catch {
    return undefined;
  }
}

/** `GUARD_CLI`, else the binary that installed this adapter or came with its package, else the one on the PATH. */
export function binary(): string {
  const record = fileURLToPath(new URL("binary-path", import.meta.url));
  return process.env.GUARD_CLI || (existsSync(record) ? readFileSync(record, "utf8") : (packaged() ?? "guard-cli"));
}
