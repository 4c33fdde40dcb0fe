// Keeps the editing commands in the order in which they were given.
// Most of them need the selection or the floating cells that the one before leaves, which come with the server's reply.

let lastCommand = Promise.resolve();

/** Run a command once those before it have ended, however fast the keys come. The result is the command's. */
export function inTurn(command) {
  const result = lastCommand.then(command);
  lastCommand = result.catch(() => null);
  return result;
}
