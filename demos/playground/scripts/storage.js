// Programs in localStorage, as plain text by id. A program's id is also its URL fragment.
// Students have work stored under these keys, so KEY_PREFIX and the format must not change.

const KEY_PREFIX = "stepgrad ";

// Code that localStorage refused, because it is full or blocked. It lasts until the tab closes.
const unstoredCode = new Map();

/** Return localStorage, or null in a browser that blocks it. */
function getStorage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** Return the code of the program `id`, or null if there is none. */
export function readCode(id) {
  return unstoredCode.get(id) ?? getStorage()?.getItem(KEY_PREFIX + id) ?? null;
}

export function writeCode(id, code) {
  try {
    localStorage.setItem(KEY_PREFIX + id, code);
    unstoredCode.delete(id);
  } catch {
    unstoredCode.set(id, code);
  }
}

export function deleteCode(id) {
  unstoredCode.delete(id);
  getStorage()?.removeItem(KEY_PREFIX + id);
}

/** Return whether some code would be lost if the tab closed. */
export const hasUnstoredCode = () => unstoredCode.size > 0;

export function listStoredIds() {
  const keys = Object.keys(getStorage() ?? {}).filter((key) => key.startsWith(KEY_PREFIX));
  const ids = keys.map((key) => key.slice(KEY_PREFIX.length));
  return [...new Set([...ids, ...unstoredCode.keys()])];
}
