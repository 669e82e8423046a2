"""C-STORE, over DICOM's own protocol."""

import io
import socket
from dataclasses import replace
from typing import Any

import pydicom
from pydicom import uid
from pynetdicom import AE, _config, build_context
from pynetdicom.association import Association
from pynetdicom.pdu_primitives import UserIdentityNegotiation
from pynetdicom.status import STATUS_SUCCESS, STATUS_WARNING, STORAGE_SERVICE_CLASS_STATUS, code_to_category

from passframe.common.errors import ForbiddenError
from passframe.common.records.contents import clear_errors
from passframe.dicom.archive import Archive, refused_file, tls_context, unreachable
from passframe.dicom.instance import Instance

_USER, _USER_AND_PASSWORD = 1, 2  # kinds of user identity (PS3.7, D.3.3.7)


class Dimse:
    """An association is kept for as long as the files are of one class and encoding."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._tls = (tls_context(archive), archive.host_and_port[0]) if archive.uses_tls else None
        self._association: Association | None = None
        self._negotiated = ("", "")

    def store(self, instance: Instance) -> Instance:
        with clear_errors("DICOM file"):
            dataset = pydicom.dcmread(io.BytesIO(instance.content))
        association = self._association_for(instance)
        try:
            answer = association.send_c_store(dataset)
        except ValueError as error:
            raise refused_file("it cannot be encoded as the archive asks") from error
        except RuntimeError as error:
            raise unreachable(self._archive, "it ended the association") from error
        if "Status" not in answer:
            raise unreachable(self._archive, "it gave no answer, so the file may or may not be stored")
        category = code_to_category(answer.Status)
        meaning = STORAGE_SERVICE_CLASS_STATUS.get(answer.Status, ("", ""))[1] or "no meaning is defined"
        status = f"status {answer.Status:04X} ({meaning})"
        if category not in (STATUS_SUCCESS, STATUS_WARNING):
            raise refused_file(status)
        return replace(instance, warning=status) if category == STATUS_WARNING else instance

    def close(self) -> None:
        if self._association and self._association.is_established:
            self._association.release()

    def _association_for(self, instance: Instance) -> Association:
        wanted = instance.sop_class, instance.transfer_syntax
        if self._association and self._association.is_established and wanted == self._negotiated:
            return self._association
        self.close()
        self._association, self._negotiated = self._associate(*wanted), wanted
        return self._association

    def _associate(self, sop_class: str, syntax: str) -> Association:
        archive = self._archive
        entity = AE(archive.calling_title)
        entity.connection_timeout = entity.acse_timeout = entity.dimse_timeout = archive.timeout
        # Compressed pixels travel as they are. Plain ones may take the encoding that every archive knows.
        syntaxes = [syntax, uid.ImplicitVRLittleEndian] if syntax == uid.ExplicitVRLittleEndian else [syntax]
        try:
            association = entity.associate(
                *archive.host_and_port,
                contexts=[build_context(sop_class, syntaxes)],
                ae_title=archive.called_title,
                ext_neg=self._identity(),
                tls_args=self._tls,
            )
        except OSError as error:
            raise unreachable(archive, "its name is not known") from error
        if association.is_established:
            _send_at_once(association)
            return association
        if association.is_rejected:
            why = getattr(association.acceptor.primitive, "reason_str", "no reason given")
            cause = f"The archive rejected the association from {archive.calling_title}: {why}."
            remedy = "Check both titles and the credentials, and that the archive knows this machine."
            raise ForbiddenError("ARCHIVE_REFUSED", cause, remedy)
        if association.rejected_contexts:
            raise refused_file(f"it takes no {uid.UID(sop_class).name} as {uid.UID(syntax).name}")
        raise unreachable(archive, "no DICOM association could be made")

    def _identity(self) -> list[Any]:
        if not self._archive.user:
            return []
        _config.LOG_HANDLER_LEVEL = "none"  # pynetdicom's documented switch: its debug log holds the password
        identity = UserIdentityNegotiation()
        identity.user_identity_type = _USER_AND_PASSWORD if self._archive.password else _USER
        identity.primary_field = self._archive.user.encode()
        identity.secondary_field = (self._archive.password or "").encode()
        return [identity]


def _send_at_once(association: Association) -> None:
    """Otherwise a file's last segment waits 40 ms for the peer to acknowledge the one before."""
    if association.dul.socket and association.dul.socket.socket:
        association.dul.socket.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
