from playwright.sync_api import expect


def test_pasted_code_is_underlined_and_a_click_accepts(shipped, page):
    requested, logged = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: logged.append(message.text))
    page.goto(shipped.url)
    code = "# 😀 We will recieve the data here.\nx = 1\n# Keep it in a seperate file.\n"
    page.get_by_label("File name").fill("a.py")
    page.get_by_label("Text to check").fill(code)
    expect(page.locator("mark")).to_have_text(["recieve", "seperate"])
    page.locator("mark").first.click()
    expect(page.locator("#text")).to_have_value(code.replace("recieve", "receive"))
    page.get_by_role("button", name="separate", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("No findings")
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator("mark")).to_have_text(["seperate"])
    assert all(url.startswith(shipped.url) for url in requested)
    assert not [text for text in logged if not text.startswith("[DOM] Password field")]  # a hint about autofill


def test_confidence_allowing_and_safe_fixes(client, page):
    page.goto(client.url)
    page.locator("#text").fill("recieve less then seperate")
    expect(page.locator("mark").first).to_have_attribute("data-confidence", "99%")
    page.get_by_role("button", name="Allow").first.click()
    expect(page.locator("mark")).to_have_text(["then", "seperate"])
    page.get_by_role("button", name="Apply safe fixes").click()
    expect(page.locator("#text")).to_have_value("recieve less then separate")


def test_the_api_docs_need_nothing_from_outside(client, page):
    page.goto(f"{client.url}/docs")
    expect(page.locator('[data-path="/v1/correct/batch"]')).to_be_visible()


def test_html_stays_text(client, page):
    page.goto(client.url)
    text = "</textarea><img src=x onerror=alert(1)> recieve &amp;"
    page.locator("#text").fill(text)
    expect(page.locator("mark")).to_have_text(["recieve"])
    expect(page.locator("#underlines")).to_have_text(text)
    expect(page.locator("img")).to_have_count(0)


def test_it_asks_for_the_key_and_shows_refusals(start, page):
    page.goto(start(api_key="right", body_bytes=200).url)
    expect(page.get_by_role("status")).to_contain_text("API key")
    page.get_by_label("API key").fill("right")
    page.locator("#text").fill("recieve")
    expect(page.locator("mark")).to_have_text(["recieve"])
    page.locator("#text").fill("recieve " * 100)
    expect(page.get_by_role("status")).to_contain_text("larger than 200 bytes")
    expect(page.locator("li")).to_have_count(0)
