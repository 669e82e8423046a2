"""The options of `passframe serve mosip`."""

import click

from passframe.cli.options import EXISTING_FILE, setting, together

mosip_options = together(
    setting(
        "--mosip-broker",
        metavar="URL,...",
        default="stomp://127.0.0.1:61613",
        help="MOSIP's ActiveMQ, as stomp://HOST:PORT or stomp+ssl://HOST:PORT.",
    ),
    setting("--mosip-broker-user", metavar="NAME"),
    setting("--mosip-broker-password", help="Give it as a variable: other users can read a command line."),
    setting("--mosip-request-queue", metavar="NAME", default="mosip-to-abis"),
    setting("--mosip-response-queue", metavar="NAME", default="abis-to-mosip"),
    setting("--mosip-origins", metavar="URL,...", help="The data share's origins. Nothing else is fetched."),
    setting(
        "--mosip-auth-url", metavar="URL", help="Where MOSIP gives its token, ending in /clientidsecretkey."
    ),
    setting("--mosip-app-id", metavar="ID", default="regproc"),
    setting("--mosip-client-id", metavar="ID"),
    setting("--mosip-secret-key", help="The client's secret. Give it as a variable too."),
    setting(
        "--mosip-key",
        type=EXISTING_FILE,
        multiple=True,
        help="The partner's private key, as PEM or PKCS #12. Repeat it while keys change.",
    ),
    setting("--mosip-key-password"),
    setting(
        "--mosip-ca", type=EXISTING_FILE, help="Who signed MOSIP's certificates.  [default: the system's CAs]"
    ),
    setting(
        "--mosip-concurrency", type=click.IntRange(1, 256), default=8, help="Requests worked on at once."
    ),
    setting(
        "--mosip-fetch-timeout",
        type=click.FloatRange(0, min_open=True),
        default=30.0,
        help="Seconds for one answer of the data share.",
    ),
    setting("--mosip-metrics-port", type=click.IntRange(0, 65535), default=9104),
)
