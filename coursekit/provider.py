"""An OpenID Connect provider on loopback, which signs in whoever `claims` describes, without asking."""

import base64
import hashlib
import time
from typing import Any
from urllib.parse import urlencode

from joserfc import jwt
from joserfc.jwk import RSAKey

from coursekit.pages import PageServer, Reply, Request, json_reply, redirect


class Provider(PageServer):
    """`claims` go into the next ID token, over the correct ones. Replace `signing_key` to forge it."""

    def __init__(self, client_id: str, client_secret: str) -> None:
        super().__init__()
        self.claims: dict[str, Any] = {}
        self.signing_key = RSAKey.generate_key(2048, {"kid": "one"})
        self._client_id = client_id
        self._basic = "Basic " + base64.b64encode(f"{client_id}:{client_secret}".encode()).decode()
        self._asked: dict[str, str] = {}
        description = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["RS256"],
        }
        self.routes |= {
            "/.well-known/openid-configuration": json_reply(description),
            "/keys": json_reply({"keys": [self.signing_key.as_dict(private=False)]}),
            "/authorize": self._authorize,
            "/token": self._token,
        }

    def _authorize(self, request: Request) -> Reply:
        self._asked = dict(request.query)
        answer = urlencode({"code": "the code", "state": self._asked["state"]})
        return redirect(f"{self._asked['redirect_uri']}?{answer}")

    def _token(self, request: Request) -> Reply:
        hashed = hashlib.sha256(request.form()["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(hashed).decode().rstrip("=")
        headers = {name.lower(): value for name, value in request.headers.items()}
        if challenge != self._asked["code_challenge"] or headers.get("authorization") != self._basic:
            return json_reply({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {"iss": self.url, "aud": self._client_id, "iat": now, "exp": now + 60, "nonce": self._asked["nonce"]}
        token = jwt.encode({"alg": "RS256", "kid": "one"}, {**claims, **self.claims}, self.signing_key)
        return json_reply({"access_token": "unused", "token_type": "Bearer", "id_token": token})
