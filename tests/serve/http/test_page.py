import pytest
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 640}
LONG = "".join(f"Line {number} is fine, and long enough to wrap on a phone.\n" for number in range(200))


@pytest.fixture
def opened(client, page):
    page.goto(client.url)
    expect(page.get_by_role("status")).to_have_text("Nothing to check yet")
    return page


def paste(page, text):
    """Playwright's `fill` inserts line by line, which takes minutes for a long text."""
    page.locator("#text").evaluate(
        "(area, text) => { area.value = text; area.dispatchEvent(new InputEvent('input')); }", text
    )


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_pasted_code_is_underlined_and_a_suggestion_accepted(shipped, page):
    requested, logged = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: logged.append(message.text))
    page.goto(shipped.url)
    code = "# 😀 We will recieve the data here.\nx = 1\n# Keep it in a seperate file.\n"
    page.get_by_label("File name").fill("a.py")
    page.get_by_label("Text to check").fill(code)
    expect(page.locator("mark")).to_have_text(["recieve", "seperate"])
    expect(page.locator(".warning")).to_have_count(0)
    button(page, "receive").click()
    expect(page.locator("#text")).to_have_value(code.replace("recieve", "receive"))
    button(page, "separate").click()
    expect(page.get_by_role("status")).to_have_text("No findings")
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator("mark")).to_have_text(["seperate"])
    assert all(url.startswith(shipped.url) for url in requested)
    assert not [text for text in logged if not text.startswith("[DOM] Password field")]  # a hint about autofill


def test_a_name_is_renamed_with_its_uses_and_a_warning(shipped, page):
    page.goto(shipped.url)
    code = 'def recieve_data():\n    return "the file is not availabe"\n\n\nrecieve_data()\nrecieve_data_too = 1\n'
    page.get_by_label("File name").fill("a.py")
    paste(page, code)
    name, string = (page.locator("#findings li", has_text=word).first for word in ("recieve", "availabe"))
    expect(name).to_contain_text("Can break the program: renames 2 places")
    expect(string).to_contain_text("Can break the program")
    expect(button(page, "Apply safe fixes")).to_be_disabled()
    button(name, "receive").click()
    expect(page.locator("#text")).to_have_value(code.replace("recieve_data(", "receive_data("))


def test_confidence_allowing_and_safe_fixes(opened):
    paste(opened, "recieve less then seperate")
    expect(opened.locator("mark").first).to_have_attribute("data-confidence", "99%")
    button(opened, "Allow").first.click()
    expect(opened.locator("mark")).to_have_text(["then", "seperate"])
    button(opened, "Apply safe fixes").click()
    expect(opened.locator("#text")).to_have_value("recieve less then separate")


def test_the_fixes_of_a_long_text_are_one_change(opened, checker):
    text = (LONG + "We recieve it.\n") * 20
    paste(opened, text)
    expect(opened.get_by_role("status")).to_have_text("20 findings")
    opened.evaluate("window.inputs = 0; addEventListener('input', () => inputs++)")
    button(opened, "Apply safe fixes").click()
    expect(opened.get_by_role("status")).to_have_text("No findings")
    assert checker.calls[1:] == [[text], [text.replace("recieve", "receive")]]
    assert opened.evaluate("inputs") == 0


def test_one_mistake_of_three_is_allowed_and_brought_back(opened):
    paste(opened, "It is less then one.\nIt is more then two.\nIt is more then ten.")
    button(opened, "Allow “more then two”").dblclick(delay=100)
    expect(opened.locator(".place")).to_contain_text(["Line 1", "Line 3"])
    expect(opened.locator("mark")).to_have_count(2)
    button(opened, "Stop allowing more then two").click()
    expect(opened.locator("mark")).to_have_count(3)


def test_after_an_undo_a_key_is_added(opened):
    text = opened.locator("#text")
    text.press_sequentially("We recieve it")
    button(opened, "Apply safe fixes").click()
    expect(text).to_have_value("We receive it")
    opened.keyboard.press("ControlOrMeta+z")
    opened.keyboard.type("s")
    assert text.input_value().replace("s", "", 1) == "We recieve it" != text.input_value()
    button(opened, "Undo").click()
    expect(text).to_have_value("We recieve it")
    opened.keyboard.press("ControlOrMeta+Shift+z")
    assert "s" in text.input_value()


def test_a_double_click_on_a_suggestion_is_one_change(opened):
    paste(opened, "recieve and recieve")
    button(opened, "receive").first.click()
    expect(opened.get_by_role("status")).to_have_text("1 finding")
    opened.mouse.down(click_count=2)
    opened.mouse.up(click_count=2)
    assert opened.locator("#text").input_value() == "receive and recieve"


def test_a_click_on_a_marked_word_sets_the_caret_and_shows_its_card(opened):
    paste(opened, "recieve " * 39 + "seperate")
    expect(opened.locator("mark")).to_have_count(40)
    box = opened.locator("mark").last.bounding_box()
    opened.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(opened.locator("#findings li").last).to_be_in_viewport()
    opened.keyboard.type("-")
    expect(opened.locator("#text")).to_have_value("recieve " * 39 + "sepe-rate")


@pytest.mark.parametrize("size", [PHONE, {"width": 1200, "height": 700}], ids=["phone", "desk"])
def test_a_click_on_a_card_scrolls_to_a_mark_that_lies_on_its_word(opened, size):
    opened.set_viewport_size(size)
    paste(opened, "\tSome 😀 words, then a_long_name_with_recieve_in_it  \n" * 30 + LONG + "We seperate it.\n" + LONG)
    opened.locator("#findings li", has_text="seperate").locator("del").click()
    mark = opened.locator("mark").last
    expect(mark).to_be_in_viewport()
    expect(opened.get_by_role("status")).to_be_in_viewport()
    assert opened.evaluate("document.documentElement.scrollWidth") == size["width"]
    box = mark.bounding_box()
    opened.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    opened.keyboard.type("-")
    assert "We sepe-rate it." in opened.locator("#text").input_value()


def test_a_text_over_the_limit_is_said_to_be_unchecked(start, page):
    page.set_viewport_size(PHONE)
    page.goto(start(body_bytes=5000).url)
    paste(page, "recieve")
    expect(page.locator("#findings li")).to_have_count(1)
    paste(page, LONG)
    page.locator("#text").press("ControlOrMeta+End")
    status = page.get_by_role("status")
    expect(status).to_have_text("Not checked. The text is too long: this server takes 5 kB. Check it in 3 parts.")
    expect(status).to_be_in_viewport()
    expect(page.locator("#findings li")).to_have_count(0)


def test_a_file_that_is_passed_over_does_not_look_clean(opened):
    opened.get_by_label("File name").fill("Cargo.lock")
    paste(opened, "fine")
    expect(opened.get_by_role("status")).to_contain_text("Not checked. This file is passed over, because")


def test_a_slow_server_shows_as_checking(opened, checker):
    paste(opened, "fine")
    expect(opened.get_by_role("status")).to_have_text("No findings")
    paste(opened, "HOLD recieve")
    assert checker.holding.wait(30)
    expect(opened.get_by_role("status")).to_have_text("Checking…")
    checker.release.set()
    expect(opened.get_by_role("status")).to_have_text("1 finding")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "The server cannot be reached."),
        ({"status": 502, "body": "<h1>Bad Gateway</h1>"}, "The server failed with error 502."),
        ({"status": 200, "body": "<h1>Sign in</h1>"}, "The server's answer could not be read."),
        ({"status": 429, "json": {"detail": "The queue is full."}}, "The server is busy."),
        ({"status": 500, "json": {"detail": "The checker failed."}}, "The checker failed."),
    ],
)
def test_a_failure_is_named_and_can_be_retried(opened, reply, cause):
    opened.route("**/v1/correct", lambda route: route.fulfill(**reply) if reply else route.abort(), times=1)
    paste(opened, "recieve")
    expect(opened.get_by_role("status")).to_have_text(f"Not checked. {cause}")
    button(opened, "Try again").click()
    expect(opened.get_by_role("status")).to_have_text("1 finding")
    expect(button(opened, "Try again")).to_be_hidden()


def test_the_work_outlasts_a_reload_and_a_visit_elsewhere(opened, client, checker):
    opened.get_by_label("File name").fill("a.md")
    opened.get_by_label("Thorough").check()
    paste(opened, "recieve seperate")
    button(opened, "Allow").first.click()
    opened.locator("#text").press("End")
    opened.keyboard.type("!")
    for leave_and_return in (opened.reload, lambda: (opened.goto(f"{client.url}/health"), opened.go_back())):
        leave_and_return()
        expect(opened.locator("mark")).to_have_text(["seperate"])
        expect(opened.locator("#text")).to_have_value("recieve seperate!")
        expect(opened.get_by_label("File name")).to_have_value("a.md")
    assert "recieve seperate!" in checker.read_thoroughly


def test_the_api_docs_need_nothing_from_outside(client, page):
    page.goto(f"{client.url}/docs")
    expect(page.locator('[data-path="/v1/correct/batch"]')).to_be_visible()


def test_html_stays_text(opened):
    text = "</textarea><img src=x onerror=alert(1)> recieve &amp;"
    paste(opened, text)
    expect(opened.locator("mark")).to_have_text(["recieve"])
    expect(opened.locator("#marks")).to_have_text(text)
    expect(opened.locator("img")).to_have_count(0)


def test_it_asks_for_the_key_and_does_not_keep_it(start, page):
    page.goto(start(api_key="right").url)
    expect(page.get_by_role("status")).to_contain_text("Enter this server's API key")
    page.get_by_label("API key").fill("wrong 鍵")
    expect(page.get_by_role("status")).to_contain_text("not this server's API key")
    page.get_by_label("API key").fill("right")
    paste(page, "recieve")
    expect(page.locator("mark")).to_have_text(["recieve"])
    assert "right" not in page.evaluate("JSON.stringify(sessionStorage)")
