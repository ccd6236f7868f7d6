"""Tabs, folds and videos in Chromium."""

import pytest

from tests.support import Project

PLAYER = "https://player.test/embed/7"
LESSON = """
    ::: tabs
    ::: tab Windows
    On Windows
    :::
    ::: tab Mac {#mac}
    On a Mac
    :::
    ::: tab Linux
    ::: tabs
    ::: tab Bash
    In bash
    :::
    ::: tab Fish
    ::: details Why
    <p id="größe">Folded</p>
    :::
    :::
    :::
    :::
    :::

    [To the Mac](#mac)

    {{ video("https://player.test/embed/7", title="A <talk>") }}

    {{ video("https://files.test/clip.webm", title="A clip") }}
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("textbook")).lesson(LESSON)
    project.build()
    return (project.site / "one" / "index.html").as_uri()


def seen(page):
    text = page.locator("main").inner_text()
    return [words for words in ("On Windows", "On a Mac", "In bash", "Folded") if words in text]


def test_arrow_keys_move_between_tabs(address, tab):
    tab.goto(address)
    assert seen(tab) == ["On Windows"]
    tab.get_by_role("tab", name="Windows").focus()
    moves = [("ArrowRight", "Mac"), ("End", "Linux"), ("ArrowRight", "Windows")]
    for key, name in [*moves, ("ArrowLeft", "Linux")]:
        tab.keyboard.press(key)
        assert tab.locator("[aria-selected=true][tabindex='0']:focus").inner_text() == name
        assert tab.get_by_role("tabpanel", name=name).is_visible()
    assert seen(tab) == ["In bash"]


def test_a_link_opens_what_holds_its_anchor(address, tab):
    tab.goto(f"{address}#größe")
    assert seen(tab) == ["Folded"]
    for _ in range(2):
        tab.get_by_role("tab", name="Windows").click()
        tab.get_by_role("link", name="To the Mac").click()
        tab.get_by_text("On a Mac").wait_for()


def test_it_reads_whole_in_print_and_without_scripts(address, tab, browser):
    tab.goto(address)
    tab.emulate_media(media="print")
    assert len(seen(tab)) == 4
    assert tab.get_by_text("Mac", exact=True).locator("visible=true").count() == 1
    with browser.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto(address)
        plain.get_by_text("Why").click()
        assert len(seen(plain)) == 4
        assert plain.get_by_role("link", name="A <talk>").get_attribute("href") == PLAYER


def test_a_video_contacts_its_host_only_when_asked(address, tab):
    asked = []

    def answer(route):
        asked.append(route.request.url)
        route.fulfill(body="Playing", content_type="text/html")

    tab.context.route(lambda url: not url.startswith("file:"), answer)
    tab.goto(address)
    assert asked == []
    tab.get_by_role("link", name="Plays from player.test").press("Enter")
    tab.frame_locator("iframe[title='A <talk>']").get_by_text("Playing").wait_for()
    assert (asked, tab.url) == ([PLAYER], address)
    with tab.expect_response("https://files.test/clip.webm"):
        tab.get_by_role("link", name="A clip").click()
    assert tab.locator("video[controls]").is_visible()
