/** @import { Upload } from "./types.js" */

/** @typedef {(hint: { refresh: boolean }) => string | Promise<string>} TokenSource */
/** @typedef {(url: string, init: RequestInit) => Promise<Response>} Fetch */
/** @typedef {{ token?: TokenSource, fetch?: Fetch }} Credentials With neither, the session's cookie is used. */
/** @typedef {Record<string, string | number | undefined>} Query */
/**
 * @typedef {{ method?: string, query?: Query, json?: unknown, headers?: Record<string, string>, signal?: AbortSignal,
 *   file?: File, onProgress?: (fraction: number) => void }} Call
 */

/** A request that failed. Its status is 0 where the center was not reached. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {{ detail?: string, code?: string, other_task_id?: string }} [problem]
   */
  constructor(status, problem = {}) {
    super(problem.detail);
    this.status = status;
    this.code = problem.code;
    this.otherTaskId = problem.other_task_id;
  }
}

/** The center's REST API, for one user: the center refuses its requests once the credentials are another's. */
export class Client {
  language = "";
  /** Its user has gone, so it sends nothing more and drops the answers that are on their way. */
  closed = false;
  #base;
  #credentials;
  #userKey;
  #onRefused;

  /**
   * @param {URL} base
   * @param {Credentials} credentials
   * @param {string | undefined} userKey Undefined while no one is signed in.
   * @param {(reason: "signed_out" | "user_changed") => void} onRefused
   */
  constructor(base, credentials, userKey, onRefused) {
    this.#base = base;
    this.#credentials = credentials;
    this.#userKey = userKey;
    this.#onRefused = onRefused;
  }

  /** The host page's own fetch, where it has given one. */
  get fetch() {
    return this.#credentials.fetch;
  }

  /** @param {string} path Relative to the center's base URL. */
  url(path) {
    return new URL(path, this.#base).href;
  }

  /**
   * @param {string} path Under /api/v1.
   * @param {Call} [call]
   * @returns {Promise<any>}
   */
  async json(path, call) {
    const response = await this.send(path, call);
    if (response.status === 204) return undefined;
    return response.json().catch(() => Promise.reject(new ApiError(0)));
  }

  /**
   * @param {File} file
   * @param {AbortSignal} signal
   * @param {(fraction: number) => void} onProgress Not called through a host's fetch.
   * @returns {Promise<Upload>}
   */
  upload(file, signal, onProgress) {
    const headers = { "Content-Type": "application/octet-stream" };
    return this.json("uploads", { method: "POST", query: { filename: file.name }, headers, file, signal, onProgress });
  }

  /**
   * @param {string} path
   * @param {Call} [call]
   */
  async send(path, call = {}) {
    let response = await this.#attempt(path, call, false);
    if (response.status === 401 && this.#credentials.token) response = await this.#attempt(path, call, true);
    // A proxy's error page is no problem document.
    const error = response.ok ? undefined : new ApiError(response.status, await response.json().catch(() => undefined));
    if (this.closed) throw new ApiError(401);
    if (!error) return response;
    if (error.status === 401 && !call.signal?.aborted) this.#onRefused("signed_out");
    if (error.code === "user_changed") this.#onRefused(error.code);
    throw error;
  }

  /**
   * @param {string} path
   * @param {Call} call
   * @param {boolean} refresh
   */
  async #attempt(path, { method = "GET", query, json, headers, signal, file, onProgress }, refresh) {
    const url = new URL(`api/v1/${path}`, this.#base);
    for (const [name, value] of Object.entries({ ...query, lang: this.language, as_user: this.#userKey })) {
      if (value) url.searchParams.set(name, String(value));
    }
    let token;
    try {
      if (!this.closed && this.#credentials.token) token = await this.#credentials.token({ refresh });
    } catch {
      // The host's own session is over, unless it could not ask for lack of a network.
      if (navigator.onLine) return unauthorized();
      throw new ApiError(0);
    }
    if (this.closed) return unauthorized();
    try {
      const allHeaders = {
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(method !== "GET" && { "X-Requested-With": "taskcenter" }),
        ...(json !== undefined && { "Content-Type": "application/json" }),
        ...headers,
      };
      if (file && onProgress && !this.fetch) return await post(url, allHeaders, file, signal, onProgress);
      const transport = this.fetch ?? fetch;
      return await transport(url.href, { method, headers: allHeaders, body: file ?? JSON.stringify(json), signal });
    } catch {
      throw new ApiError(0);
    }
  }
}

const unauthorized = () => new Response(null, { status: 401 });

/**
 * Only XMLHttpRequest tells how much of a body has been sent.
 * @param {URL} url
 * @param {Record<string, string>} headers
 * @param {File} file
 * @param {AbortSignal | undefined} signal
 * @param {(fraction: number) => void} onProgress
 * @returns {Promise<Response>}
 */
function post(url, headers, file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
    request.onload = () => resolve(new Response(request.responseText, { status: request.status }));
    request.onerror = request.onabort = reject;
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/**
 * Joins the parts of a path, each escaped.
 * @param {string[]} parts
 */
export const apiPath = (...parts) => parts.map(encodeURIComponent).join("/");
