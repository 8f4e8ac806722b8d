// Blocks of cells, as spreadsheets put them on the clipboard and take them from it.

// A cell is quoted only if it holds a tab, a line break or a quote.
const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/gy;

export function blockOf(text) {
  const block = [[]];
  for (const [, quoted, plain, end] of text.replace(/\r\n?/g, "\n").replace(/\n+$/, "").matchAll(CELL)) {
    block.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).trim());
    if (!end) break;
    if (end === "\n") block.push([]);
  }
  return block;
}

export const shown = (value) => String(value ?? "");
const quoted = (text) => (/[\t\n"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
export const textOf = (block) => block.map((line) => line.map(shown).map(quoted).join("\t")).join("\n");

// Null if blank. What is no number stays text, and so does 1,234, which may be a fraction or a whole number.
export function numberOf(text) {
  const plain = shown(text).trim().replace("−", "-");
  if (!plain) return null;
  const isNumber = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?$/i.test(plain) && !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain);
  return isNumber ? Number(plain.replace(",", ".")) : text;
}
