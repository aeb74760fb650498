// What the theme leaves undone: the phone's drawer and tables, printing and saving.

function closeContentsOnTap() {
  for (const link of document.querySelectorAll(".bd-sidebar-secondary a"))
    link.addEventListener("click", () => {
      document.getElementById("pst-secondary-sidebar-checkbox").checked = false;
    });
}

/** Mark tables of sentences, and head each cell, so that a phone can stack them. */
function labelTablesOfProse() {
  const countWords = (cell) => cell.textContent.match(/(?<!\\)\b\p{L}{2,}/gu)?.length ?? 0;
  for (const table of document.querySelectorAll("article table.table:has(thead)")) {
    const headings = [...table.tHead.rows[0].cells];
    const rows = [...table.tBodies[0].rows];
    const meanWords = (column) =>
      rows.reduce((sum, row) => sum + countWords(row.cells[column]), 0) / rows.length;
    if (headings.length < 3 || headings.every((_, k) => meanWords(k) < 5)) continue;
    table.classList.add("book-prose");
    for (const cell of table.querySelectorAll("td")) {
      const label = document.createElement("div");
      label.className = "book-label";
      label.append(...headings[cell.cellIndex].cloneNode(true).childNodes);
      cell.prepend(label);
    }
  }
}

function printInTheLightTheme() {
  const page = document.documentElement.dataset;
  addEventListener("beforeprint", () => {
    const theme = page.theme;
    page.theme = "light";
    addEventListener("afterprint", () => (page.theme = theme), { once: true });
  });
}

/** A page opened from disk can neither save nor fetch a file, but it can run a script. */
function saveOnDownload() {
  const button = document.querySelector("a.btn-download-source-button");
  button?.addEventListener("click", (event) => {
    event.preventDefault();
    const script = document.createElement("script");
    script.src = `${button.href}.js`; // from tools/publish.py: it calls saveFile
    document.head.append(script);
  });
}

function saveFile(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
}

addEventListener("DOMContentLoaded", () => {
  closeContentsOnTap();
  labelTablesOfProse();
  printInTheLightTheme();
  saveOnDownload();
});
