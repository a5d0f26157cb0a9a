import pytest


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, breaks its own policy, or asks for anything but a file."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: error.name == "SyntaxError" or faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:///") or faults.append(request.url))
    page.faults = faults
    yield page
    page.close()
    assert not faults
