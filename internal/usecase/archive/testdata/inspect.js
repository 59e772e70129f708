// Returns what is wrong with the page as it is laid out now. The browser tests run it in each setting.
(() => {
  const faults = new Set();
  const note = (e, what) => faults.add(`<${e.localName} class="${e.getAttribute("class") ?? ""}"> ${what}: ` +
    e.textContent.trim().slice(0, 40));
  const width = document.documentElement.clientWidth;

  const channels = color => color.match(/[\d.]+/g).map(Number);
  const luminance = color => channels(color).slice(0, 3)
    .map(c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0);
  const background = e => {
    const color = getComputedStyle(e).backgroundColor;
    return (channels(color)[3] ?? 1) === 1 || !e.parentElement ? color : background(e.parentElement);
  };

  for (const e of document.body.querySelectorAll(":not(svg *), svg text")) {
    const box = e.getBoundingClientRect();
    if (box.width === 0 || box.height === 0) continue;
    if (box.left < -1 || box.right > width + 1) note(e, "is outside the page");
    if (e.localName === "text") {
      // A glyph's box is taller than its ink.
      const frame = e.ownerSVGElement.getBoundingClientRect();
      if (box.left < frame.left - 2 || box.right > frame.right + 2 || box.top < frame.top - 4 ||
        box.bottom > frame.bottom + 4) note(e, "is outside its picture");
      continue;
    }
    if (e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1) note(e, "is wider than its place");
    if ([...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim())) {
      const [dark, light] = [getComputedStyle(e).color, background(e)].map(luminance).sort((a, b) => a - b);
      if ((light + 0.05) / (dark + 0.05) < 4.5) note(e, "has less contrast than WCAG's 4.5");
    }
  }
  for (const e of document.querySelectorAll("a, summary")) {
    if (e.tabIndex < 0 || !e.textContent.trim()) note(e, "cannot be used by keyboard");
  }
  for (const e of document.querySelectorAll(".badge, .mark")) {
    if (!e.textContent.trim()) note(e, "has only its colour");
  }
  if (document.querySelector("h1").getBoundingClientRect().bottom > innerHeight) faults.add("the answer is not on top");
  if (!document.querySelector("main > #next:last-child pre")) faults.add("it does not end with a command");
  if (document.scripts.length > 0) faults.add("it has a script");
  return [...faults].slice(0, 8);
})()
