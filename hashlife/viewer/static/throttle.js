// Keeps work that is asked for at every frame from being done at every frame.

/** Return a function that has an action done after a delay, unless that is already on its way. */
export function throttled(action, milliseconds) {
  let isWaiting = false;
  return () => {
    if (isWaiting) {
      return;
    }
    isWaiting = true;
    setTimeout(() => {
      isWaiting = false;
      action();
    }, milliseconds);
  };
}
