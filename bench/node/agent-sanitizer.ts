// Answers each line `{text, html}` with the seconds that agent-sanitizer takes on it, in this process.

import { pathToFileURL } from "node:url";
import { requests } from "./requests.ts";

interface Job {
  text: string;
  html: boolean;
}

const { OPS }: { OPS: { sanitize(job: Job): unknown } } = await import(pathToFileURL(process.argv[2] ?? "").href);
for await (const job of requests<Job>()) {
  const start = performance.now();
  await OPS.sanitize(job);
  console.log((performance.now() - start) / 1000);
}
