// Appended to a report by the browser test. It replaces the page with what it found.
window.addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((byte) => {
      const c = byte / 255;
      return c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
    });
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? background(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === node.TEXT_NODE && node.data.trim());

  all("details").forEach((details) => (details.open = true));
  const problems = new Set();
  for (const element of all("body *:not(title, script)").filter(hasText)) {
    const style = getComputedStyle(element);
    const pair = [element.tagName === "text" ? style.fill : style.color, background(element)].map(luminance);
    const contrast = (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
    if (contrast < 4.5) problems.add(`contrast ${contrast.toFixed(1)} in ${element.tagName}.${element.getAttribute("class")}`);
  }
  for (const shape of all(".charts svg :is(circle, rect, polyline, polygon, text)")) {
    const [inner, outer] = [shape, shape.ownerSVGElement].map((element) => element.getBoundingClientRect());
    if (inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1) {
      problems.add(`a ${shape.tagName} leaves its chart`);
    }
  }
  if (all(".calendar li").some((day) => day.scrollWidth > day.clientWidth)) problems.add("a day overflows");
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) problems.add("the page scrolls sideways");
  if (all(".injected").length) problems.add("text became markup");
  if (all("[src], link").length || performance.getEntriesByType("resource").length) problems.add("the page loads something");
  if (all("svg:not([aria-label], [aria-hidden])").length) problems.add("a picture has no label");

  document.body.textContent = JSON.stringify({
    problems: [...problems],
    dark: luminance(background(document.body)) < 0.5,
    days: all(".calendar li:not(.blank)").length,
    charts: all(".charts svg").filter((chart) => chart.clientHeight > 100).length,
  });
});
