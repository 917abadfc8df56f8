"""Self-signed certificates for servers on 127.0.0.1."""
import ssl
import subprocess


def make_certificate(folder, name, kind="ed25519"):
    """Write NAME.crt and NAME.key. `kind` is what follows openssl's -newkey."""
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", *kind.split(), "-nodes", "-subj",
         f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1",
         "-keyout", f"{name}.key", "-out", f"{name}.crt"],
        cwd=folder, check=True, capture_output=True)
    return f"{name}.crt"


def secure(server, certificate):
    """Have a socketserver use TLS, with the key that lies beside the certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    server.socket = context.wrap_socket(server.socket, server_side=True)
