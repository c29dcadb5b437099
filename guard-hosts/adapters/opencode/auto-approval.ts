/** With `--auto`, OpenCode's client says yes to every question, and tells its server nothing of that. */

import { execFile } from "node:child_process";
import { readdir, readFile, readlink, realpath } from "node:fs/promises";
import { basename } from "node:path";
import { promisify } from "node:util";

const FLAGS = /^--(auto|yolo|dangerously-skip-permissions)(=true)?$/;

function approvesAll([program = "", ...words]: string[]): boolean {
  return basename(program).startsWith("opencode") && words.some((word) => FLAGS.test(word));
}

/** Whether such a client runs in `folder`. Only Linux says where a process runs, so elsewhere any one counts. */
export async function isAutoApproved(folder: string): Promise<boolean> {
  if (process.platform !== "linux") {
    const { stdout } = await promisify(execFile)("ps", ["-xo", "args="]).catch(() => ({ stdout: "" }));
    return stdout.split("\n").some((line) => approvesAll(line.split(" ")));
  }
  const here = await realpath(folder);
  const isClient = async (pid: string) =>
    (await readlink(`/proc/${pid}/cwd`)) === here &&
    approvesAll((await readFile(`/proc/${pid}/cmdline`, "utf8")).split("\0"));
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  return (await Promise.all(pids.map((pid) => isClient(pid).catch(() => false)))).includes(true);
}
