// Mark each block that scrolls sideways with the sides on which it has more to show.
// book.css draws the arrows.
addEventListener("DOMContentLoaded", () => {
  const column = document.querySelector(".bd-article-container");
  const scrolls = (block) => getComputedStyle(block).overflowX == "auto";

  function mark(block) {
    const hiddenRight = block.scrollWidth - block.clientWidth - block.scrollLeft;
    block.classList.toggle("book-more-left", block.scrollLeft > 1);
    block.classList.toggle("book-more-right", hiddenRight > 1);
  }

  function markAll() {
    [...column.querySelectorAll("*:not(mjx-container *, pre *)")].filter(scrolls).forEach(mark);
  }

  column.addEventListener("scroll", (event) => mark(event.target), { capture: true });
  new ResizeObserver(markAll).observe(column); // a turn, an unfolding, typesetting
  document.fonts.addEventListener("loadingdone", markAll);
});
