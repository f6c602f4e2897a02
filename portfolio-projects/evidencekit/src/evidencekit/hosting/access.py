"""A route says who may call it by the type of a parameter.

@router.post("/runs")
def start(user: Member): ...
"""

from typing import Annotated, Any

from fastapi import Depends, Request

from evidencekit.team.roles import Role, User


def _with_role(role: Role) -> Any:
    async def caller(request: Request) -> User:
        user: User = request.state.user  # the gate has put it there
        user.require(role)
        return user

    return Depends(caller)


Viewer = Annotated[User, _with_role("viewer")]
Member = Annotated[User, _with_role("member")]
Admin = Annotated[User, _with_role("admin")]
