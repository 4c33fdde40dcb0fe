// Requests to the server. Paths are relative, so each carries the token in the page's address.

export const encode = (message) =>
  JSON.stringify(message, (_, value) => (typeof value === "bigint" ? String(value) : value));

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("the server does not answer; run `hashlife view` again, and find your work under Recent");
  });
  if (response.ok) return response;
  const { error, cancelled } = await response.json().catch(() => ({ error: "the server refused the request" }));
  throw Object.assign(new Error(error), { cancelled });
}

export const post = (path, message = {}) =>
  request(path, { method: "POST", body: message instanceof Blob ? message : encode(message) });

// A reply is a line of JSON, which the shades of a frame may follow.
export async function read(response) {
  const bytes = new Uint8Array(await response.arrayBuffer());
  const end = bytes.indexOf(10);
  const reply = JSON.parse(new TextDecoder().decode(end < 0 ? bytes : bytes.subarray(0, end)));
  return end < 0 ? reply : { ...reply, shades: bytes.subarray(end + 1) };
}

export const get = async (path) => read(await request(path));
