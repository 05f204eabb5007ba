"""The checks that a client passes on its way to a session. asyncua offers endpoints, but enforces little of them."""

import hmac
from collections.abc import Callable
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError
from asyncua.crypto import uacrypto
from cryptography import x509

from cnc_bridge.adapters.opcua.certificates import unusable
from cnc_bridge.adapters.opcua.security import Security
from cnc_bridge.adapters.opcua.users import ANONYMOUS, User, log_in

_Codes, _Mode = ua.StatusCodes, ua.MessageSecurityMode
_DECRYPT: dict[str, Callable[[Any, bytes], bytes]] = {
    "http://www.w3.org/2001/04/xmlenc#rsa-oaep": uacrypto.decrypt_rsa_oaep,
    "http://opcfoundation.org/UA/security/rsa-oaep-sha2-256": uacrypto.decrypt_rsa_oaep_sha256,
}


class Refused(ServiceError):  # type: ignore[misc]
    """The client gets the status, and the user the reason."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(status)
        self.reason = reason


def check_certificate(security: Security, der: bytes) -> None:
    """Of a channel, whose opening has shown that the client holds the key."""
    certificate = x509.load_der_x509_certificate(der)
    fault = unusable(certificate) or (security.trust.objection(certificate) if security.trust else "")
    if fault:
        subject = certificate.subject.rfc4514_string()[:200]
        raise Refused(_Codes.BadSecurityChecksFailed, f"its certificate {subject!r} {fault}")


def check_mode(security: Security, mode: ua.MessageSecurityMode) -> None:
    """A channel without security must open, for discovery, but no session may use it."""
    if security.identity and mode not in (_Mode.Sign, _Mode.SignAndEncrypt):
        raise Refused(_Codes.BadSecurityPolicyRejected, "it must use the mode Sign or SignAndEncrypt")


def identify(security: Security, token: object, mode: ua.MessageSecurityMode, nonce: bytes) -> User:
    if not security.users:
        absent = token is None or (isinstance(token, ua.ExtensionObject) and token.TypeId.is_null())
        if absent or isinstance(token, ua.AnonymousIdentityToken):
            return ANONYMOUS
        raise Refused(_Codes.BadIdentityTokenRejected, "it must log in anonymously, as this server has no users")
    if not isinstance(token, ua.UserNameIdentityToken):
        raise Refused(_Codes.BadIdentityTokenRejected, "it must give a user name and a password")
    if user := log_in(security.users, token.UserName or "", _password(security, token, mode, nonce)):
        return user
    # The name is left out, since people type their passwords in its place.
    raise Refused(_Codes.BadUserAccessDenied, "the user name or the password is wrong")


def _password(security: Security, token: ua.UserNameIdentityToken, mode: ua.MessageSecurityMode, nonce: bytes) -> str:
    secret = token.Password or b""
    if token.EncryptionAlgorithm:
        try:
            if not security.identity or len(secret) > 1024:
                raise ValueError
            plain = _DECRYPT[token.EncryptionAlgorithm](security.identity.key, secret)
        except (KeyError, ValueError):
            plain = b""
        plain = plain[4 : 4 + int.from_bytes(plain[:4], "little")]
        if not hmac.compare_digest(plain[-len(nonce) :], nonce):
            raise Refused(_Codes.BadIdentityTokenInvalid, "its password is not encrypted for this session")
        secret = plain[: -len(nonce)]
    elif security.identity and mode != _Mode.SignAndEncrypt:
        raise Refused(_Codes.BadIdentityTokenInvalid, "it has sent its password in the clear")
    return secret.decode(errors="replace")
