// The address holds all that the reader has chosen: #job/source/table?at=anchor&list.sort=field

const pageAddress = () => location.hash.split("?")[0] || "#";
const choices = () => new URLSearchParams(location.hash.split("?")[1]);

function addressWith(changed) {
  const all = choices();
  for (const [name, value] of Object.entries(changed)) {
    if (value) all.set(name, value);
    else all.delete(name);
  }
  return `${pageAddress()}?${all}`;
}

const remember = (changed) => history.replaceState(null, "", addressWith(changed));

/** The address of a table's page, or of the part of it that has this anchor. */
const addressOf = (table, at) => table.href + (at ? `?${new URLSearchParams({ at })}` : "");
const link = (table, at, ...text) => element("a", { href: addressOf(table, at) }, text);

/** A link within the page. It keeps the choices that the reader has made since it was drawn. */
function jump(changed, ...text) {
  const onclick = ({ currentTarget }) => {
    currentTarget.href = addressWith(changed);
    if (currentTarget.hash === location.hash) reveal(changed.at);
  };
  return element("a", { href: addressWith(changed), onclick }, text);
}

/** Open, show and focus the part with this anchor. Says whether the page has one. */
function reveal(at) {
  const anchored = [...document.querySelectorAll("[data-anchor]")];
  const part = anchored.find((node) => node.dataset.anchor === at);
  if (!part) return false;
  for (let node = part; node; node = node.parentElement) {
    if (node.tagName === "DETAILS") node.open = true;
  }
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  part.scrollIntoView();
  return true;
}
