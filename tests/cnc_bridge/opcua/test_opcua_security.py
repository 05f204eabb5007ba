import asyncio
import shutil
from contextlib import asynccontextmanager

import pytest
from asyncua import ua
from asyncua.crypto import security_policies as policies

Mode = ua.MessageSecurityMode
POLICIES = [
    policies.SecurityPolicyBasic256Sha256,
    policies.SecurityPolicyAes128Sha256RsaOaep,
    policies.SecurityPolicyAes256Sha256RsaPss,
]


@pytest.fixture(scope="module")
def trusted(certify):
    return certify("trusted")


@pytest.fixture(scope="module")
def secure(serving, trusted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secure")
    (folder / "users.txt").write_text("plc:sé:cret\n[read-only]\npanel:looking\n", encoding="utf-8")
    (folder / "trusted").mkdir()
    shutil.copy(trusted.certificate, folder / "trusted")
    flags = ["--opcua-users", "users.txt", "--opcua-pki", "pki", "--opcua-trust", "trusted", "--allow", "127.0.0.1"]
    with serving(folder, *flags, "--opcua-watchdog", "0") as served:
        yield served
        assert "cret" not in served.told + str(served.end())


async def client_of(secure, identity, user="plc", password="sé:cret", policy=POLICIES[0], mode=Mode.SignAndEncrypt):
    client = secure.client(user, password)
    client.application_uri = identity.uri
    server = secure.folder / "pki" / "server.der"
    await client.set_security(policy, identity.certificate, identity.key, server_certificate=server, mode=mode)
    return client


@asynccontextmanager
async def channel(client):
    await client.connect_sessionless()
    try:
        yield client
    finally:
        client.disconnect_socket()


async def assert_refused(secure, client, reason, until):
    before = len(secure.told)
    with pytest.raises((ua.UaError, ConnectionError)):
        await client.connect()
    await until(lambda: reason in secure.told[before:])


async def test_each_policy_and_mode_works(secure, trusted, write):
    for policy in POLICIES:
        for mode in (Mode.Sign, Mode.SignAndEncrypt):
            async with await client_of(secure, trusted, policy=policy, mode=mode) as client:
                assert await write(client, ("belt.speed", 5.0)) == ["Good"]


async def test_an_open_channel_serves_discovery_only(secure):
    async with channel(secure.client("plc", "sé:cret")) as client:
        endpoints = await client.get_endpoints()
        assert {(one.SecurityPolicyUri, one.SecurityMode) for one in endpoints} == {
            (policy.URI, mode) for policy in POLICIES for mode in (Mode.Sign, Mode.SignAndEncrypt)
        }
        assert {token.TokenType for one in endpoints for token in one.UserIdentityTokens} == {ua.UserTokenType.UserName}
        assert endpoints[0].Server.ApplicationUri.encode() in endpoints[0].ServerCertificate
        with pytest.raises(ua.uaerrors.BadSecurityPolicyRejected):
            await client.create_session()
        with pytest.raises(ua.uaerrors.BadSessionIdInvalid):
            await client.get_node("ns=2;s=belt.speed").read_value()


async def test_wrong_and_missing_logins_are_refused(secure, trusted):
    async def refused(error, user, password):
        async with channel(await client_of(secure, trusted)) as client:
            await client.create_session()
            with pytest.raises(error):
                await client.activate_session(user, password)
            with pytest.raises(ua.uaerrors.BadSessionNotActivated):
                await client.get_node("ns=2;s=belt.speed").read_value()

    denied = ua.uaerrors.BadUserAccessDenied
    logins = [("plc", "wrong"), ("plc", ""), ("admin", "admin"), ("panel", "sé:cret")]
    await asyncio.gather(*(refused(denied, *login) for login in logins))
    await refused(ua.uaerrors.BadIdentityTokenRejected, None, None)


async def test_a_password_must_be_encrypted_for_its_session_on_a_channel_that_only_signs(secure, trusted):
    async with channel(await client_of(secure, trusted, mode=Mode.Sign)) as client:
        await client.create_session()
        encrypt = client._encrypt_password
        client._encrypt_password = lambda password, _: (password.encode(), None)
        with pytest.raises(ua.uaerrors.BadIdentityTokenInvalid):
            await client.activate_session("plc", "sé:cret")
        once = encrypt("sé:cret", POLICIES[0].URI)
        client._encrypt_password = lambda *_: once
        await client.activate_session("plc", "sé:cret")
        with pytest.raises(ua.uaerrors.BadIdentityTokenInvalid):
            await client.activate_session("plc", "sé:cret")


async def test_a_read_only_user_reads_and_cannot_write(secure, trusted, write):
    async with await client_of(secure, trusted, "panel", "looking") as client:
        run = client.get_node("ns=2;s=belt.run")
        assert await write(client, ("belt.run", True)) == ["BadUserAccessDenied"]
        assert await run.read_value() is False
        assert await run.get_user_access_level() == {ua.AccessLevel.CurrentRead}


async def test_an_unknown_client_is_refused_until_its_certificate_is_moved(secure, certify, until):
    stranger = certify("stranger", key=1)
    await assert_refused(secure, await client_of(secure, stranger), "'CN=stranger' is not trusted; to trust it", until)
    (kept,) = (secure.folder / "trusted" / "rejected").iterdir()
    kept.rename(secure.folder / "trusted" / kept.name)
    async with await client_of(secure, stranger) as client:
        assert await client.get_node("ns=2;s=x.position").read_value() == 0


async def test_a_trusted_certificate_is_no_use_when_expired_or_without_its_key(secure, trusted, certify, until):
    old = certify("old", days=(-9, -2))
    shutil.copy(old.certificate, secure.folder / "trusted")
    await assert_refused(secure, await client_of(secure, old), "'CN=old' expired on", until)
    other = certify("other", key=1)
    other.certificate = trusted.certificate
    await assert_refused(secure, await client_of(secure, other), "security policy or a certificate", until)


async def test_an_outdated_policy_is_refused(secure, trusted, until):
    client = await client_of(secure, trusted, policy=policies.SecurityPolicyBasic128Rsa15)
    await assert_refused(secure, client, "security policy or a certificate", until)


async def test_an_address_that_is_not_allowed_is_turned_away(secure, until):
    reader, writer = await asyncio.open_connection("127.0.0.1", secure.port, local_addr=("127.0.0.2", 0))
    assert (await asyncio.wait_for(reader.read(), 60)).startswith(b"ERRF")
    writer.close()
    await until(lambda: "not among those of --allow" in secure.told)
