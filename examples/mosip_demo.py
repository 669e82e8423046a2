"""Registers three applicants through Debian's ActiveMQ as MOSIP would. The third has applied before.

Run it with `make demo-mosip`, after `apt install activemq`.
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import passframe
from examples.demo import service
from examples.peers import activemq
from examples.peers.mosip import DataShare, Queues, request
from examples.portraits import public_portraits
from passframe.common.model_files import fetch_models


def register(queues: Queues, share: DataShare) -> None:
    portraits = public_portraits()
    applicants = portraits | {"hopper-again": portraits["hopper"][10:, 20:] // 5 * 4}  # cut, and darker
    for name, photo in applicants.items():
        address = share.share(passframe.export(photo, "cbeff", "token", pad=True).content)
        inserted = queues.ask(request("insert", referenceId=name, referenceURL=address))
        found = queues.ask(request("identify", referenceId=name))["candidateList"]["candidates"]
        listed = ", ".join(f"{each['referenceId']} ({each['analytics']['decision']})" for each in found)
        print(f"  {name:<14}insert: returnValue {inserted['returnValue']}   candidates: {listed or 'none'}")


def run(stack: ExitStack) -> None:
    fetch_models()
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    print("Starting ActiveMQ, a stand-in for MOSIP's data share, and passframe")
    broker = stack.enter_context(activemq.ActiveMq(folder))
    share = stack.enter_context(DataShare())
    queues = stack.enter_context(Queues(broker.port).listen())
    detector = stack.enter_context(service("detector"))
    gallery = f"--gallery={folder / 'gallery'}", "--encoder=eigenface"  # which needs no second download
    matcher = stack.enter_context(service("matcher", f"--detector={detector['grpc']}", *gallery))
    peers = f"--matcher={matcher['grpc']}", f"--mosip-broker={broker.url}", *share.adapter_options(folder)
    stack.enter_context(service("mosip", *peers))
    print("\nInserting and identifying each applicant")
    register(queues, share)


if __name__ == "__main__":
    if not activemq.is_installed():
        sys.exit("This needs Debian's package activemq.")
    with ExitStack() as running:
        run(running)
