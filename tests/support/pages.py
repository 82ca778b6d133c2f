"""Hostile text, and a browser tab that notices whatever a page runs or asks for."""

import base64
import io
from urllib.parse import quote

from PIL import Image

# Each would set `window.ran`, or ask for an address that has /bait in it.
BAIT = "http://127.0.0.1/bait"  # `Tab` refuses it inside the browser, so it is never contacted
SCRIPT = "<script>window.ran=1</script>"
HOSTILE_HTML = f"""\"'></title></pre></textarea>{SCRIPT}<img src=/bait onerror="window.ran=1">"""
HOSTILE_MARKDOWN = [
    HOSTILE_HTML,
    f"<iframe src={BAIT}></iframe><link rel=stylesheet href={BAIT}><style>@import '{BAIT}'</style>",
    f'<meta http-equiv="refresh" content="0;url={BAIT}"><svg onload="window.ran=1">',
    "[a](javascript:window.ran=1) [b](JaVa&#9;Script:window.ran=1) <javascript:window.ran=1>",
    "[c](files/javascript:window.ran=1) [d](data:image/png;base64,AAAA) [e](/bait)",
    f'![a]({BAIT}) ![b](/bait) ![c](attachment:gone.png) ![" onerror="window.ran=1](x)',
    f"![d](data:image/svg+xml,{quote(SCRIPT)})",
    rf"$\href{{javascript:window.ran=1}}{{x}}$ $\style{{background:url({BAIT})}}{{x}}$",
    r"$\require{bait}$ \\(\href{javascript:window.ran=1}{x}\\) $\class{a\" onclick=\"b}{x}$",
    rf"$\text{{</math>{SCRIPT}}}$ $\text{{&lt;script&gt;window.ran=1&lt;/script&gt;}}$",
    f"```\n\n</div>\n\n![e]({BAIT})\n$$\n\n{SCRIPT}\n\n$$\n```",
    f"```mermaid\n{HOSTILE_HTML}\n```",
    f"\\begin{{a}}\n\n{HOSTILE_HTML}\n\n\\end{{a}}\r\r![f]({BAIT})\u2028\x0c{SCRIPT}",
]
ACTIVE = """root => [...root.querySelectorAll('*')].filter(element =>
    element.matches('script, iframe, link, style, meta, svg, object, embed, form') ||
    [...element.attributes].some(({name, value}) => name.startsWith('on') ||
        value.includes('url(') && name == 'style' ||
        name == 'src' && !value.startsWith('data:image/') ||
        name == 'href' && /^(javascript|data):/.test(new URL(value, location).href))
).map(element => element.outerHTML)"""


def png(colour, size=(64, 48), mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


class Tab:
    """Only addresses under `home` are let through. The page's own policy is off unless asked
    for, so that a test shows the text to be inert even without it."""

    def __init__(self, browser, home="file://", policy=False, **options):
        self.page = browser.new_page(bypass_csp=not policy, **options)
        self.home, self.refused = home, []
        self.page.route("**/*", self._route)

    def _route(self, route):
        if route.request.url.startswith(self.home) and "/bait" not in route.request.url:
            route.continue_()
        else:
            self.refused.append(route.request.url)
            route.abort()

    def assert_inert(self, selector="body"):
        roots = self.page.locator(selector).all()
        assert roots
        assert [found for root in roots for found in root.evaluate(ACTIVE)] == []
        assert self.page.evaluate("window.ran") is None
        assert [url for url in self.refused if "bait" in url] == []

    def fits_its_window(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
