// Links that download the program, what is on screen, and the files that the program wrote.

import { createElement, getElement } from "./dom.js";
import { decodeBase64 } from "./links.js";

/** Return a link that saves `content`, a string or bytes, as the file `name`. */
function createDownloadLink(name, content) {
  const link = createElement("a", { href: "#", download: name, textContent: name });
  link.addEventListener("click", () => {
    URL.revokeObjectURL(link.href);
    // With this type, a browser never opens a program's HTML or SVG as a page of this site.
    link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  });
  return link;
}

/** Return a link for each entry of `files`, which maps a name to its content in base64. */
export function createFileLinks(files = {}) {
  return Object.entries(files).map(([name, base64]) =>
    createDownloadLink(name, decodeBase64(base64)),
  );
}

/** Open the dialog that lists all there is to download. */
export function openDownloadDialog({ code, output, result }) {
  const contentByName = {
    "program.py": code,
    "lesson.html": result.lesson,
    "picture.svg": result.picture,
    "output.txt": output + (result.error ?? ""),
  };
  const links = Object.entries(contentByName)
    .filter(([, content]) => content)
    .map(([name, content]) => createDownloadLink(name, content));
  const items = [...links, ...createFileLinks(result.files)].map((link) => {
    const item = createElement("li");
    item.append(link);
    return item;
  });
  getElement("downloads").replaceChildren(...items);
  getElement("download-dialog").showModal();
}
