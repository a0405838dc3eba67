const EVERY_MS = 2000;

/** Passes on the first message about long work, and then one every two seconds. */
export function progressNotices(notice: (message: string) => void): (message: string) => void {
  let last = -Infinity;

  return (message) => {
    if (performance.now() - last < EVERY_MS) return;

    last = performance.now();
    notice(message);
  };
}
