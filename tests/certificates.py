"""A throwaway certificate authority."""

from types import SimpleNamespace

import trustme


def issue(folder, common_name=None):
    """Paths: `ca`, and one `cert` and `key` that serve both a loopback server and a client."""
    folder.mkdir(parents=True, exist_ok=True)
    files = SimpleNamespace(ca=folder / "ca.pem", cert=folder / "cert.pem", key=folder / "key.pem")
    authority = trustme.CA()
    leaf = authority.issue_cert("localhost", "127.0.0.1", common_name=common_name)
    authority.cert_pem.write_to_path(files.ca)
    leaf.cert_chain_pems[0].write_to_path(files.cert)
    leaf.private_key_pem.write_to_path(files.key)
    return files
