import http.client

import pytest

from fantan.app.web.limits import MAX_REQUEST, MAX_UPLOAD
from tests.app.web.serving import serving

WISH = {"game": "fan_tan", "opponents": ["random"]}


def statuses(site, header, values):
    return [site.post("tables", json=WISH, headers={header: value}).status_code for value in values]


def test_only_the_servers_own_names_are_hosts(site):
    assert statuses(site, "host", ["localhost:8007", "LOCALHOST", "127.0.0.1:1", "[::1]:8007"]) == [200] * 4
    foreign = [
        "cards.example",
        "localhost.cards.example",
        "127.0.0.1.cards.example",
        "a@localhost",
        "192.0.2.7",
        "",
    ]
    assert statuses(site, "host", foreign) == [403] * len(foreign)
    assert site.get(site.url, headers={"host": "cards.example"}).status_code == 403


def test_a_server_for_the_network_takes_addresses_and_allowed_names():
    with serving(host_names=["Cards.example"], is_loopback=False) as site:
        assert statuses(site, "host", ["192.0.2.7:8007", "cards.example:8007", "other.example"]) == [
            200,
            200,
            403,
        ]


def test_other_sites_are_refused(site):
    assert statuses(site, "origin", [site.url.rstrip("/")]) == [200]
    assert statuses(site, "origin", ["http://cards.example", "null", "http://127.0.0.1:1", ""]) == [403] * 4
    assert statuses(site, "sec-fetch-site", ["same-origin", "same-site", "cross-site"]) == [200, 403, 403]
    assert (
        site.get(site.url, headers={"sec-fetch-site": "cross-site"}).status_code == 200
    )  # a link to the page


def test_every_reply_has_the_strict_policy(site):
    for path in ("", "static/main.js", "api/setup", "api/tables/none", "missing"):
        headers = site.get(site.url + path).headers
        assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"
    assert site.get("setup").headers["cache-control"] == "no-store"


def test_only_the_static_files_are_served(site):
    for path in ("static/%2e%2e/server.py", "static/..%2fserver.py", "static/", "docs", "openapi.json"):
        assert site.get(site.url + path).status_code == 404


@pytest.mark.parametrize(
    ("path", "header", "status"),
    [
        ("/api/tables", ("Content-Length", MAX_REQUEST + 1), 413),
        ("/api/replays", ("Content-Length", MAX_UPLOAD + 1), 413),
        ("/api/replays", ("Transfer-Encoding", "chunked"), 411),
    ],
)
def test_a_large_request_is_refused_before_its_body_is_sent(site, path, header, status):
    connection = http.client.HTTPConnection(site.base_url.host, site.base_url.port, timeout=60)
    connection.putrequest("POST", path)
    connection.putheader(*header)
    connection.endheaders()
    assert connection.getresponse().status == status
    connection.close()


def test_a_body_that_is_no_json_is_refused(site):
    for body in (b"", b"{", b"\xff\xfe", b"[" * 10_000, b"[]"):
        reply = site.post("tables", content=body, headers={"content-type": "application/json"})
        assert reply.status_code == 400
