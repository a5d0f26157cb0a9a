// Sorting and filtering for the table in .listing.
const listing = document.querySelector(".listing");
const body = listing.querySelector("tbody");
const rows = [...body.rows];
const search = listing.querySelector("input");
const haystacks = new Map();

function haystack(row) {
  if (!haystacks.has(row)) {
    const page = document.getElementById(decodeURIComponent(row.querySelector("th a")?.hash.slice(1) ?? ""));
    haystacks.set(row, plain(`${row.textContent} ${page?.querySelector(".searched")?.textContent ?? ""}`));
  }
  return haystacks.get(row);
}

function plain(text) {
  return text.toLowerCase().replaceAll("-", "_");
}

function filter() {
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  const chosen = [...listing.querySelectorAll("select")].filter((select) => select.value);
  for (const row of rows) {
    row.hidden = !(
      chosen.every((select) => row.dataset[select.name].split("|").includes(select.value)) &&
      words.every((word) => haystack(row).includes(word))
    );
  }
  listing.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.matches(".number");
  const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const keyed = rows.map((row) => {
    const cell = row.cells[heading.cellIndex];
    return [numeric ? cell.dataset.value : cell.textContent, row];
  });
  // What has no value comes last either way, so that an error never sits among the zeros.
  keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
  body.replaceChildren();
  body.append(...keyed.map(([, row]) => row));
}

listing.querySelector(".filters").hidden = false;
listing.addEventListener("input", filter);
addEventListener("pageshow", filter); // by then the browser has put back what was chosen
for (const button of listing.querySelectorAll("thead button")) button.onclick = () => sortBy(button.parentNode);
filter();
