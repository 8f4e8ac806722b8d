// Users' text reaches the page only through this template, which makes text nodes of it.

import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);

export const counted = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
export const figure = (number, digits = 4) => (number === null || number === undefined ? "–" : number.toLocaleString("en", { maximumSignificantDigits: digits }));
export const fileName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
export const fileSize = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : bytes < 1e9 ? `${figure(bytes / 1e6, 3)} MB` : `${figure(bytes / 1e9, 3)} GB`);
export const when = (seconds) => new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const duration = (seconds) => (seconds < 90 ? `${Math.ceil(seconds)} s` : seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`);

// `await stylesheet("./own.css", import.meta.url)` at the top of a screen.
export function stylesheet(name, base) {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL(name, base) });
  document.head.append(link);
  return new Promise((resolve) => (link.onload = link.onerror = resolve));
}
