"""Give the hub's library an HTTP client that takes our proxies and our certificates."""

import httpx2
from huggingface_hub import set_client_factory

from evidencekit.net.certificates import tls_context
from evidencekit.net.proxies import proxy_for


class _Routed(httpx2.BaseTransport):
    """Chooses the proxy for each request, because a mirror redirects to other hosts."""

    def __init__(self) -> None:
        self._by_proxy: dict[str | None, httpx2.HTTPTransport] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy = proxy_for(str(request.url.copy_with(query=None)))
        if proxy not in self._by_proxy:
            self._by_proxy[proxy] = httpx2.HTTPTransport(proxy=proxy, verify=tls_context())
        return self._by_proxy[proxy].handle_request(request)

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()


def use_our_network() -> None:
    """Make the library's next requests follow the settings as they are now."""
    set_client_factory(lambda: httpx2.Client(transport=_Routed(), follow_redirects=True, timeout=None))
