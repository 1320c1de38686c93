// Opening and saving programs. An id has one of these forms:
//
//   program=3       the student's own program, which is the only kind that an edit overwrites
//   example=mazur   an example
//   code=…          a link, which is stored when it is first opened
//   mazur           the edits of that example which version 0.3 stored, or else the example

import { decodeLink, isLinkId } from "./links.js";
import { listStoredIds, readCode, writeCode } from "./storage.js";

const OWN_ID_PREFIX = "program=";
const EXAMPLE_ID_PREFIX = "example=";

const isOwnId = (id) => id.startsWith(OWN_ID_PREFIX);
const getProgramNumber = (id) => Number.parseInt(id.slice(OWN_ID_PREFIX.length), 10);

/** Store `code` as a new program of the student's, and return its id. */
export function createProgram(code) {
  const numbers = listStoredIds().filter(isOwnId).map(getProgramNumber);
  const id = `${OWN_ID_PREFIX}${Math.max(0, ...numbers) + 1}`;
  writeCode(id, code);
  return id;
}

/**
 * Store `code` as the next version of `program`, and return the saved `{ id, code }`.
 *
 * It gets a new id if `program` is not the student's own, or if another tab has changed it.
 */
export function saveProgram(program, code) {
  if (isOwnId(program.id) && !hasChangedInStorage(program)) {
    writeCode(program.id, code);
    return { id: program.id, code };
  }
  return { id: createProgram(code), code };
}

export const hasChangedInStorage = (program) => readCode(program.id) !== program.code;

/**
 * Return the program `id` as `{ id, code }`. An example also has its `output` and `result`.
 *
 * Reject with a message for the student if it cannot be opened.
 */
export async function loadProgram(id) {
  const code = readCode(id);
  if (code !== null) return { id, code };
  if (isOwnId(id)) {
    throw new Error(
      `Program ${getProgramNumber(id)} is not stored in this browser. To send a program to another browser, use Share.`,
    );
  }
  try {
    return await (isLinkId(id) ? loadLink(id) : loadExample(id.replace(EXAMPLE_ID_PREFIX, "")));
  } catch (cause) {
    throw new Error("This link did not open. It may be cut short, or you may be offline.", {
      cause,
    });
  }
}

async function loadLink(id) {
  const code = await decodeLink(id);
  writeCode(id, code);
  return { id, code };
}

async function loadExample(name) {
  const response = await fetch(`./${encodeURIComponent(name)}.json`);
  return { id: EXAMPLE_ID_PREFIX + name, ...(await response.json()) };
}

/** Return what the menu calls the stored program `id`, such as "Program 3". */
export function getProgramName(id) {
  if (isOwnId(id)) return `Program ${getProgramNumber(id)}`;
  return isLinkId(id) ? "Link" : `Edit of ${id}`;
}
