"""What a service gives to its server."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, TypeAlias

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from prometheus_client import CollectorRegistry

from passframe.common.caller import Role

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"


class Servicer(ABC):
    """Methods are `async`, and raise PassframeError. The interceptor does the rest."""

    descriptor: ClassVar[ServiceDescriptor]
    roles: ClassVar[Mapping[str, tuple[Role, ...]]] = {}  # by method; one that is not listed needs none

    def __init__(self) -> None:
        self.registry = CollectorRegistry()  # this service's own /metrics

    @property
    def name(self) -> str:
        """Such as "detector"."""
        return str(self.descriptor.name).removesuffix("Service").lower()

    @abstractmethod
    def register(self, server: grpc.aio.Server) -> None: ...

    @abstractmethod
    async def start(self) -> None:
        """Load and warm everything. The service takes no call until this returns."""

    async def check_ready(self) -> None:  # noqa: B027 (most services depend on nothing)
        """Raise a PassframeError if calls would fail now. Health asks every few seconds."""

    async def stop(self) -> None:  # noqa: B027 (most services hold nothing)
        """Called once the last call has ended."""
