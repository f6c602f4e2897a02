"""Routes for sharing, and for admins. An admin manages accounts, and sees no more of anyone's work than others do."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, ConfigDict, Field

from evidencekit.hosting.access import Admin, Viewer
from evidencekit.team.passwords import require_usable
from evidencekit.team.rights import Rights
from evidencekit.team.roles import ROLES, Role, User
from evidencekit.team.shares import Thing
from evidencekit.team.team import Team

FindThing = Callable[[User, str, str], Thing]  # given a kind and a name: one of the user's own, or `NotFoundError`
_MOST_PLACES = 200


class NewShare(BaseModel):
    """A thing of yours, and a user's name or `everyone`."""

    kind: str
    name: str
    to: str


class NewUser(BaseModel):
    """An account. With no password, its user signs in through the provider."""

    name: str
    role: Role
    password: str = ""


class UserChange(BaseModel):
    """The fields that are given are changed. A `daily_tokens` of null is no limit."""

    model_config = ConfigDict(extra="forbid")

    role: Role = "viewer"
    disabled: bool = False
    daily_tokens: int | None = None
    password: str = ""


class Readable(BaseModel):
    """Folders, and private hosts."""

    folders: list[str] = Field(default=[], max_length=_MOST_PLACES)
    hosts: list[str] = Field(default=[], max_length=_MOST_PLACES)


async def _a_person(user: Viewer) -> User:
    """A shared key acts for the operator, but what it gave away would outlast its being revoked."""
    if not user.has_account:
        user.require("admin")
    return user


Sharer = Annotated[User, Depends(_a_person)]


def share_routes(team: Team, find: FindThing) -> APIRouter:
    """Return the routes. Someone who has become a viewer can still take a share back."""
    router = APIRouter(prefix="/api", tags=["sharing"])

    @router.get("/shares")
    def given(user: Sharer, kind: str = "", name: str = "") -> list[dict[str, Any]]:
        """What you have shared: of one thing, or of all."""
        thing = find(user, kind, name) if kind else None
        return [share.public() for share in team.shares.given(user, thing)]

    @router.post("/shares", status_code=201)
    def give(body: NewShare, user: Sharer) -> dict[str, Any]:
        """Let someone read a thing of yours."""
        user.require("member")
        return team.shares.give(user, find(user, body.kind, body.name), body.to).public()

    @router.delete("/shares/{share_id}")
    def withdraw(share_id: str, user: Sharer) -> dict[str, str]:
        """Take a share or a link back."""
        team.shares.withdraw(user, share_id)
        return {"withdrawn": share_id}

    @router.get("/shared")
    def received(user: Viewer) -> list[dict[str, Any]]:
        """What others have shared with you."""
        return [share.public() for share in team.shares.received(user)]

    return router


def admin_routes(team: Team, ceiling: Callable[[], Rights], default: Callable[[], Rights]) -> APIRouter:
    """Return the routes. A role may read `default` until an admin chooses for it, within `ceiling`."""
    router = APIRouter(prefix="/api/admin", tags=["admin"])
    _add_users(router, team)

    @router.get("/rights")
    def rights(_: Admin) -> dict[str, Any]:
        """What the operator allows, and what each role may read of that."""
        roles = {role: vars((team.rights.chosen(role) or default()).within(ceiling())) for role in ROLES}
        return {"allowed": vars(ceiling()), "roles": roles}

    @router.put("/rights/{role}")
    def choose(role: Role, body: Readable, admin: Admin) -> dict[str, Any]:
        """Set what a role may read."""
        team.rights.choose(role, Rights(tuple(body.folders), tuple(body.hosts)), ceiling(), by=admin)
        return rights(admin)

    @router.get("/audit")
    def audit(
        _: Admin,
        q: Annotated[str, Query(max_length=200)] = "",
        before: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
        limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    ) -> list[dict[str, Any]]:
        """The audit log, the newest first. For the next page, give the last id as `before`."""
        return team.audit.entries(limit, before, q)

    return router


def _add_users(router: APIRouter, team: Team) -> None:
    @router.get("/users")
    def users(_: Admin) -> list[dict[str, Any]]:
        """Every account, with what it has spent today."""
        return [team.describe(user) for user in team.users.all()]

    @router.post("/users", status_code=201)
    def add(body: NewUser, admin: Admin) -> dict[str, Any]:
        """Make an account."""
        if body.password:
            require_usable(body.password)
        user = team.users.add(body.name, body.role, by=admin)
        if body.password:
            team.passwords.set(user, body.password, by=admin)
        return team.describe(user)

    @router.patch("/users/{name}")
    def change(name: str, body: UserChange, admin: Admin) -> dict[str, Any]:
        """Change an account's role, daily budget or password, or disable it."""
        if body.password:
            require_usable(body.password)
        user = team.users.change(name, admin, **body.model_dump(exclude_unset=True, exclude={"password"}))
        if body.password:
            team.passwords.set(user, body.password, by=admin)
        return team.describe(user)

    @router.delete("/users/{name}/tokens")
    def revoke(name: str, admin: Admin) -> dict[str, int]:
        """Revoke all of a user's tokens and sessions."""
        return {"revoked": team.credentials.revoke(team.users.named(name), None, by=admin)}
