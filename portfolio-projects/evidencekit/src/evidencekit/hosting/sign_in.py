"""Signing in with a password or through OpenID Connect, and one's own account."""

import asyncio
import logging
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.responses import RedirectResponse, Response
from pydantic import BaseModel, Field

from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import ForbiddenError, cause_of
from evidencekit.core.settings import ProductSettings, revealed
from evidencekit.hosting.access import Viewer
from evidencekit.hosting.gate import Rules
from evidencekit.team.credentials import SESSION_LIFE, csrf_token
from evidencekit.team.passwords import LONGEST, require_usable
from evidencekit.team.roles import User
from evidencekit.team.team import Team

log = logging.getLogger(__name__)

_SECONDS_AT_THE_PROVIDER = 600


class SignIn(BaseModel):
    """A name and a password."""

    name: str = Field(max_length=200)
    password: str = Field(max_length=LONGEST)


class NewPassword(BaseModel):
    """The password as it is, and as it is to be."""

    current: str = Field(max_length=LONGEST)
    new: str


class NewToken(BaseModel):
    """What a token is for."""

    label: str = ""


class Sessions:
    """Keeps a session in a cookie that scripts cannot read."""

    def __init__(self, team: Team, rules: Rules) -> None:
        self._credentials = team.credentials
        self._rules = rules

    def begin(self, user: User, how: str, request: Request, response: Response) -> str:
        """Sign a user in, in place of whoever was, and return the token that their changes must carry."""
        self._credentials.end_session(self.secret(request))
        secret = self._credentials.begin_session(user, how)
        seconds = int(SESSION_LIFE.total_seconds())
        is_https = request.url.scheme == "https"
        response.set_cookie(self._rules.session_cookie, secret, seconds, secure=is_https, httponly=True, samesite="lax")
        return csrf_token(secret)

    def end(self, request: Request, response: Response) -> None:
        """Sign out, and forget any key that the page was given."""
        self._credentials.end_session(self.secret(request))
        response.delete_cookie(self._rules.session_cookie)
        response.delete_cookie(self._rules.cookie)

    def secret(self, request: Request) -> str:
        """Return a request's session, or ""."""
        return request.cookies.get(self._rules.session_cookie, "")


def add_sign_in(app: FastAPI, team: Team, rules: Rules, settings: ProductSettings) -> None:
    """Add the routes. Those under /auth are open to anyone."""
    router = APIRouter(tags=["accounts"])
    sessions = Sessions(team, rules)
    _add_passwords(router, team, sessions, settings)
    _add_own_account(router, team, sessions)
    _add_tokens(router, team)
    if settings.oidc_issuer:
        _add_provider(app, router, team, sessions, settings)
    app.include_router(router)


def _add_passwords(router: APIRouter, team: Team, sessions: Sessions, settings: ProductSettings) -> None:
    @router.get("/auth/methods")
    def methods() -> dict[str, bool]:
        """The ways to sign in here, besides a key."""
        return {"password": team.users.exist(), "provider": bool(settings.oidc_issuer)}

    @router.post("/auth/sign-in")
    def sign_in(body: SignIn, request: Request, response: Response) -> dict[str, str]:
        """Begin a session. Each change that is made in it must send `csrf` as X-CSRF-Token."""
        user = team.passwords.check(body.name, body.password)
        if user is None:
            raise HTTPException(401, "the name or the password is wrong")
        return {"csrf": sessions.begin(user, "password", request, response)}

    @router.post("/api/me/password")
    def change_password(body: NewPassword, user: Viewer, request: Request, response: Response) -> dict[str, str]:
        """Change your password, which ends your other sessions."""
        require_usable(body.new)
        if team.passwords.check(user.name, body.current) is None:
            raise ForbiddenError("that is not your current password")
        team.passwords.set(user, body.new, by=user)
        return {"csrf": sessions.begin(user, "password", request, response)}


def _add_own_account(router: APIRouter, team: Team, sessions: Sessions) -> None:
    @router.get("/api/me")
    def me(user: Viewer, request: Request) -> dict[str, Any]:
        """Who you are, and what you have spent today."""
        session = sessions.secret(request)
        return {
            "name": user.name,
            "role": user.role,
            "has_account": user.has_account,
            "is_team": team.users.exist(),
            "daily_tokens": user.daily_tokens,
            "spent_today": team.allowance(user).spent(),
            "csrf": csrf_token(session) if session else "",
        }

    @router.post("/api/me/sign-out")
    def sign_out(_: Viewer, request: Request, response: Response) -> dict[str, bool]:
        """End this session."""
        sessions.end(request, response)
        return {"signed_out": True}


def _add_tokens(router: APIRouter, team: Team) -> None:
    @router.get("/api/me/tokens")
    def tokens(user: Viewer) -> list[dict[str, Any]]:
        """Your API tokens, without their secrets."""
        return team.credentials.tokens(user)

    @router.post("/api/me/tokens", status_code=201)
    def new_token(body: NewToken, user: Viewer) -> dict[str, str]:
        """Make an API token. It is shown this once."""
        return {"token": team.credentials.new_token(user, body.label, by=user)}

    @router.delete("/api/me/tokens/{token_id}")
    def revoke(token_id: str, user: Viewer) -> dict[str, int]:
        """Revoke one of your tokens."""
        return {"revoked": team.credentials.revoke(user, token_id, by=user)}


def _provider(app: FastAPI, settings: ProductSettings) -> Any:
    """Return Authlib's client. While someone is at the provider, a signed cookie holds the state and the nonce."""
    from authlib.integrations.starlette_client import OAuth
    from starlette.middleware.sessions import SessionMiddleware

    secret = revealed(settings.oidc_client_secret)
    app.add_middleware(
        SessionMiddleware,
        secret_key=digest(f"sign-in cookie {secret}"),
        session_cookie=f"{app.title}_sign_in",
        max_age=_SECONDS_AT_THE_PROVIDER,
        path="/auth",
    )
    return OAuth().register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=secret,
        server_metadata_url=f"{settings.oidc_issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256"},
    )


def _add_provider(app: FastAPI, router: APIRouter, team: Team, sessions: Sessions, settings: ProductSettings) -> None:
    provider = _provider(app, settings)

    def failed(error: Exception) -> Response:
        log.warning("signing in through the provider failed (%s)", cause_of(error))
        return RedirectResponse("/?sign-in=failed", 303)

    def admitted(claims: dict[str, Any], request: Request) -> Response:
        email = claims.get("email", "") if claims.get("email_verified") is True else ""
        user = team.users.known_to_provider(f"{claims['iss']} {claims['sub']}", email, settings.oidc_role)
        if user is None or user.disabled:
            team.audit.note(email or "unknown", "sign-in failed", "the provider's user has no account here")
            return RedirectResponse("/?sign-in=unknown", 303)
        response = RedirectResponse("/", 303)
        sessions.begin(user, "provider", request, response)
        return response

    @router.get("/auth/provider", response_class=Response)
    async def go_to_provider(request: Request) -> Response:
        """Send the browser to the provider."""
        try:
            redirect: Response = await provider.authorize_redirect(request, f"{request.base_url}auth/callback")
        except Exception as error:  # a boundary: whatever is wrong with the provider, the page says so
            return failed(error)
        return redirect

    @router.get("/auth/callback", response_class=Response)
    async def come_back(request: Request) -> Response:
        """Where the provider sends it back."""
        try:
            claims = (await provider.authorize_access_token(request))["userinfo"]
        except Exception as error:  # the same boundary
            return failed(error)
        return await asyncio.to_thread(admitted, claims, request)
