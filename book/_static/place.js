// Keep the reader's place: at a link's target, on Back and reload, and when the width
// changes. Browsers keep it in pixels, which another width or MathJax's typesetting
// makes wrong. Here it is a block of the text, and the share of it that has gone by.
{
  const BLOCKS = "h1, h2, h3, h4, p, dt, summary, tr, pre, div.math, .cell_output";
  const column = () => document.querySelector(".bd-article-container");
  const blocks = () => [...column().querySelectorAll(`:is(${BLOCKS}):not(thead *)`)];
  const folds = () => [...column().querySelectorAll("details")];
  const readingLine = () => parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);

  const before = history.state; // read now, since Sphinx will clear it
  let place = before?.place;
  history.scrollRestoration = "manual";

  let readerHasMoved = false;
  for (const type of ["wheel", "touchmove", "keydown", "pointerdown"])
    addEventListener(type, () => (readerHasMoved = true), { passive: true });

  function findPlace() {
    if (scrollY == 0) return {};
    const line = readingLine();
    for (const [index, block] of blocks().entries()) {
      if (block.closest("details:not([open]) > :not(summary)")) continue;
      const { top, bottom, height } = block.getBoundingClientRect();
      if (bottom > line + 1)
        return { index, share: Math.max(line - top, 0) / height, gap: Math.max(top - line, 0) };
    }
    return { index: blocks().length - 1, share: 1, gap: 0 };
  }

  function goTo({ index, share, gap }) {
    const box = blocks()[index]?.getBoundingClientRect();
    scrollTo(0, box ? scrollY + box.top + share * box.height - gap - readingLine() : 0);
  }

  function goToTarget() {
    const target = document.querySelector(":target");
    target?.closest("details")?.setAttribute("open", "");
    target?.scrollIntoView();
  }

  function restore(state) {
    folds().forEach((fold, k) => (fold.open = state.open[k]));
    goTo((place = state.place));
  }

  function remember() {
    history.replaceState({ place, open: folds().map((fold) => fold.open) }, "");
  }

  function followReader() {
    let width = column().clientWidth;
    let pause;

    function notePlace() {
      if (column().clientWidth == width) place = findPlace();
      clearTimeout(pause);
      pause = setTimeout(remember, 300); // browsers ration changes to the history
    }

    function keepPlace() {
      if (column().clientWidth != width) goTo(place);
      width = column().clientWidth;
    }

    new ResizeObserver(keepPlace).observe(column());
    addEventListener("scroll", notePlace);
    addEventListener("toggle", notePlace, { capture: true });
    addEventListener("click", remember, { capture: true });
    addEventListener("popstate", ({ state }) => state?.place && restore(state));
  }

  addEventListener("DOMContentLoaded", () => {
    if (!place) return;
    restore(before);
    remember();
  });

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    document.body.getBoundingClientRect(); // a layout, which asks for the fonts
    await document.fonts.ready;
    if (!readerHasMoved) place ? goTo(place) : goToTarget();
    place = findPlace();
    remember();
    followReader();
  });
}
