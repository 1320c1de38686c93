// Links that hold a program: #code=<base64 of the deflated text>.
// Compression keeps a link short, and its checksum detects a link that has been cut off.

const LINK_PREFIX = "code=";

const transformContent = (content, stream) =>
  new Response(new Blob([content]).stream().pipeThrough(stream));

export const isLinkId = (id) => id.startsWith(LINK_PREFIX);

export const decodeBase64 = (text) =>
  Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** Return the URL that opens `code`. */
export async function encodeLink(code) {
  const buffer = await transformContent(code, new CompressionStream("deflate")).arrayBuffer();
  const characters = Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte));
  return new URL(`#${LINK_PREFIX}${btoa(characters.join(""))}`, location).href;
}

/** Return the code in the URL fragment `id`. Reject if the fragment is damaged. */
export async function decodeLink(id) {
  const bytes = decodeBase64(decodeURIComponent(id.slice(LINK_PREFIX.length)));
  return transformContent(bytes, new DecompressionStream("deflate")).text();
}
