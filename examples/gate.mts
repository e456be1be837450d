// Deletes a file if nod allows it: node gate.mts FILE
// NOD_URL is nod's address, and NOD_API_TOKEN a host token.
import { randomUUID } from "node:crypto";
import { unlink } from "node:fs/promises";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

interface Outcome {
  status: "pending" | "allowed" | "refused";
  message: string;
  note: string;
}

const { NOD_URL = "", NOD_API_TOKEN = "" } = process.env;

async function post(body: string, retries = 2): Promise<Outcome> {
  try {
    const response = await fetch(`${NOD_URL.replace(/\/$/, "")}/v1/sessions/example/calls?wait=30s`, {
      method: "POST",
      headers: { Authorization: `Bearer ${NOD_API_TOKEN}`, "Content-Type": "application/json" },
      body,
      signal: AbortSignal.timeout(60_000),
    });
    if (response.status !== 200) throw new Error(await response.text());
    return (await response.json()) as Outcome;
  } catch (cause) {
    if (retries === 0) throw new Error(`nod could not be asked: ${String(cause)}`, { cause });
    await sleep(500);
    return post(body, retries - 1);
  }
}

/** Resolves only when nod has allowed this exact call. An error's message is for the agent. */
async function gate(tool: string, args: Record<string, unknown>): Promise<void> {
  const body = JSON.stringify({
    session: { title: "example", on_away: "wait" },
    id: randomUUID(),
    tool,
    args,
    // The same claim gets the same answer, so a lost reply is safe to ask for again.
    claim: randomUUID(),
    abandon_after: "90s",
  });
  let outcome = await post(body);
  while (outcome.status === "pending") {
    console.error(outcome.message);
    outcome = await post(body);
  }
  if (outcome.status !== "allowed") throw new Error(`${outcome.message} ${outcome.note}`);
}

async function deleteFile(path: string): Promise<void> {
  await gate("files.delete", { path });
  await unlink(path);
}

try {
  if (process.argv.length !== 3) throw new Error("usage: node gate.mts FILE");
  await deleteFile(resolve(process.argv[2]));
} catch (error) {
  console.error("Not run:", error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
