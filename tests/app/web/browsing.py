"""A person's ways of using the page, and of reading it."""

PHONE = {"width": 390, "height": 664}
CHOICES = "#hand button:enabled, #pass:enabled"

NEEDED = """after => {
  const { step, turn } = document.getElementById("felt").dataset;
  const waits = turn === "mine" || (turn === "over" && document.getElementById("between").open);
  return waits && Number(step) !== after && { step: Number(step) };
}"""
IN_SIGHT = """choices => {
  const first = document.querySelector(choices);
  first.scrollIntoView({ block: "nearest" });
  return first.getBoundingClientRect().toJSON();
}"""


def expect(locator):
    from playwright.sync_api import expect  # only now: without it, the browser fixture skips or fails

    return expect(locator)


def deal(page, game):
    page.select_option("#game", game)
    page.click("#deal")
    return wait_for_person(page)


def wait_for_person(page, after=-1):
    """Wait until the page needs the person at a step after this one. Returns that step."""
    return page.wait_for_function(NEEDED, arg=after).json_value()["step"]


def click_on(page, step):
    """Click what a person would next: the strip of a card that shows, Pass, or Next round."""
    box = page.evaluate(IN_SIGHT, f"{CHOICES}, #between[open] #next-round")
    page.mouse.click(box["x"] + 12, box["y"] + 20)
    return wait_for_person(page, step)


def is_over(page):
    return page.evaluate("document.getElementById('play-again').checkVisibility()")


def cards(page, holder):
    listed = "all => [...document.querySelectorAll(all)].map(card => card.dataset.card)"
    return page.evaluate(listed, f"{holder} [data-card]")


def position(page):
    return cards(page, "#hand"), cards(page, "#middle .trick:not(.finished)"), page.inner_text("#sheet")


def table_of(page):
    return "tables/" + page.url.partition("table=")[2]


def sheet(page):
    rows = page.locator("#between-sheet tbody tr").all()
    return [
        [int(text.replace("−", "-")) for text in row.locator("td").all_inner_texts() if text] for row in rows
    ]


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def sit_at(page, site, table):
    page.goto(f"{site.url}#table={table.partition('/')[2]}")


def cut_the_network(page):
    """Returns a function that mends it. Unlike `page.route`, this holds from the very next key press."""
    page.evaluate("() => { window.whole = fetch; window.fetch = () => Promise.reject(new TypeError()); }")
    return lambda: page.evaluate("() => { window.fetch = window.whole; }")


def is_in_sight(page, selector):
    """Whether it is wholly inside the window, with nothing lying on its corners."""
    return page.locator(selector).first.evaluate(
        """it => {
          const { left, top, right, bottom } = it.getBoundingClientRect();
          const corners = [[left + 6, top + 6], [right - 6, bottom - 6]];
          return corners.every((corner) => it.contains(document.elementFromPoint(...corner)));
        }"""
    )
