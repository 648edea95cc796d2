from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.served import served

expect.set_options(timeout=30_000)


@contextmanager
def opened(browser, url, **options):
    with browser.new_context(**options) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("request", lambda own: own.url.startswith(url) or faults.append(own.url))
        page.goto(url)
        yield page
        assert faults == []


@pytest.fixture
def page(browser, server):
    with opened(browser, server.url) as own:
        yield own


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def test_the_example_works_on_one_click(page):
    page.get_by_role("button", name="Ask").click()
    expect(page.locator("mark")).to_have_text("1987")
    expect(page.get_by_role("status")).to_contain_text("Confidence")
    other = page.locator(".candidates button").nth(1)
    other.click()
    expect(page.locator("mark")).to_have_text(other.locator("bdi").inner_text())


def test_it_works_by_keyboard_alone(page):
    page.keyboard.press("Tab")
    page.keyboard.type("How long does the crossing take?\n")
    expect(page.locator("mark")).to_have_text("25 minutes")


def test_no_answer_is_a_result_of_its_own(page):
    ask(page, "When did the ferry service begin?")
    expect(page.locator("mark")).to_be_visible()
    ask(page, "Who painted the lighthouse?")
    expect(page.get_by_role("status")).to_contain_text("This text does not answer that.")
    expect(page.locator("mark")).to_be_hidden()


def test_text_stays_text_and_emoji_shift_nothing(page):
    text = "👩‍🔧🚢🎉 <img src=x onerror=fail()> <b>Note</b>\nThe ferry started in 1987. 🎉"
    page.get_by_label("Text", exact=True).fill(text)
    ask(page, "When did the ferry start?")
    expect(page.locator("mark")).to_have_text("1987")
    assert page.locator("#place").text_content() == text
    assert page.locator("#result img, #result b").count() == 0


def test_dropped_and_chosen_files(page, contracts):
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["The boat is called Tern."], "<i>boat.txt"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    page.get_by_label("Choose files").set_input_files([contracts / "b.pdf", contracts / "e.pdf"])
    ask(page, "How much is the rent?")
    expect(page.locator("mark")).to_have_text("920 euros")
    expect(page.get_by_role("status")).to_contain_text("b.pdf, page 2")
    expect(page.get_by_role("status")).to_contain_text("e.pdf was not read: it is encrypted")
    ask(page, "What is the boat called?")
    expect(page.get_by_role("status")).to_contain_text("<i>boat.txt, line 1")


def test_the_served_documents(page):
    page.get_by_label("Served documents").check()
    ask(page, "What is the rent of Cy Dale?")
    expect(page.locator("mark")).to_have_text("930 euros")


def test_a_dark_phone(browser, server):
    phone = {"viewport": {"width": 340, "height": 640}, "color_scheme": "dark"}
    with opened(browser, server.url, **phone) as page:
        page.get_by_role("button", name="Ask").click()
        expect(page.locator("mark")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        expect(page.locator("body")).to_have_css("background-color", "rgb(23, 24, 27)")


def test_an_ensemble_behind_a_key(browser, fast):
    with (
        served("--model", "best", env={"QUOTH_API_KEY": "sesame"}) as own,
        opened(browser, own.url) as page,
    ):
        page.get_by_label("API key").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator("#members td:first-of-type")).to_have_text(["1987", "1987"])
