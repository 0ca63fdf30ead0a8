import { ApiError, apiPath } from "./client.js";

/** @import { Client } from "./client.js" */
/** @import { Definition, Task } from "./types.js" */

/**
 * @param {string} href
 * @param {string} name
 */
function save(href, name) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/**
 * @param {Response} response
 * @param {string} name
 */
async function saveResponse(response, name) {
  const href = URL.createObjectURL(await response.blob().catch(() => Promise.reject(new ApiError(0))));
  save(href, name);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A signed link lets the browser stream the file to disk. A host's own fetch may
 * be the only way to the center, so the file then comes through it.
 * @param {Client} client
 * @param {Task} task
 * @param {"result" | "source"} file
 */
export async function downloadFile(client, task, file) {
  const path = apiPath("tasks", task.id, file);
  const name = (file === "result" ? task.result_file : task.source)?.name ?? file;
  if (client.fetch) return saveResponse(await client.send(path), name);
  const link = await client.json(`${path}/link`, { method: "POST" });
  save(client.url(link.url), name);
}

/**
 * @param {Client} client
 * @param {Definition} definition
 * @param {{ format: string, locale?: string }} query
 */
export async function downloadTemplate(client, { service, name }, query) {
  const response = await client.send(apiPath("definitions", service, name, "template"), { query });
  await saveResponse(response, `${name}.${query.format}`);
}

/**
 * @param {Client} client
 * @param {Task} task
 * @param {string} format
 */
export async function downloadChanges(client, { id, definition }, format) {
  await saveResponse(await client.send(apiPath("tasks", id, "changes", "file"), { query: { format } }), `${definition}-changes.${format}`);
}
