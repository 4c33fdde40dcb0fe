// Requests to the server. Paths are relative, so each carries the token in the page's address.

const encode = (message) => JSON.stringify(message, (_, value) => (typeof value === "bigint" ? String(value) : value));

export async function post(path, message = {}) {
  const isRaw = message instanceof Blob;
  const response = await fetch(path, { method: "POST", body: isRaw ? message : encode(message) }).catch(() => {
    throw new Error("the server does not answer; is `hashlife view` still running?");
  });
  if (response.ok) return response;
  const { error, cancelled } = await response.json().catch(() => ({ error: "the server refused the request" }));
  throw Object.assign(new Error(error), { cancelled });
}
