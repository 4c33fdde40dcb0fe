// Requests to the server. Paths are relative, so each carries the token that is in the page's address.
// The body of a request or a reply is a line of JSON. In an upload, a frame or a download, bytes follow that line.

const NEWLINE = 10;
const KEPT = "Your documents are there, under Recent.";
const STOPPED = `The server has stopped. Run "hashlife view" again, and open the address that it prints. ${KEPT}`;
const LOSSES_BY_STATUS = {
  403: `The server has been restarted, and has a new address. Open the one that "hashlife view" printed. ${KEPT}`,
  410: "The server has let go of this page's document. Reload the page to get it back.",
};

/** The page can no longer reach its tab on the server. The message says what to do. */
export class ConnectionError extends Error {}

/** An action was stopped because the user asked for that, which needs no message. */
export class CancelledError extends Error {}

/** Return a message as JSON, with its BigInts as decimal text. */
export function encode(message) {
  return JSON.stringify(message, (_, value) => (typeof value === "bigint" ? String(value) : value));
}

/** Return the fields of a reply. Any bytes that follow them are in the field `data`. */
function decode(bytes) {
  const end = bytes.indexOf(NEWLINE);
  if (end < 0) {
    return JSON.parse(new TextDecoder().decode(bytes));
  }
  const fields = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { ...fields, data: bytes.subarray(end + 1) };
}

/** Make a request and return the reply, or throw an error whose message is fit to be shown. */
async function request(path, options) {
  let response;
  let bytes;
  try {
    response = await fetch(path, options);
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch {
    throw new ConnectionError(STOPPED);
  }
  if (response.ok) {
    return decode(bytes);
  }
  if (response.status in LOSSES_BY_STATUS) {
    throw new ConnectionError(LOSSES_BY_STATUS[response.status]);
  }
  if (response.headers.get("Content-Type") !== "application/json") {
    throw new Error("the server refused the request");
  }
  const refusal = decode(bytes);
  throw refusal.cancelled ? new CancelledError(refusal.error) : new Error(refusal.error);
}

/** Fetch something that does not depend on the tab. */
export function get(path) {
  return request(path);
}

/** Send a message. Its field `data`, if it has one, is a file or a Blob to upload. */
export function post(path, message = {}) {
  const { data, ...fields } = message;
  const body = data ? new Blob([encode(fields), "\n", data]) : encode(fields);
  return request(path, { method: "POST", body });
}
