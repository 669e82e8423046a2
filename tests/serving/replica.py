"""A stand-in detector that answers with its own host: `python replica.py HOST PORT` prints its port."""

import sys
from concurrent.futures import ThreadPoolExecutor

import grpc

host, port = sys.argv[1:]
methods = {"Detect": grpc.unary_unary_rpc_method_handler(lambda request, context: host.encode())}
handlers = [grpc.method_handlers_generic_handler("passframe.v1.DetectorService", methods)]
server = grpc.server(ThreadPoolExecutor(2), handlers)
bound = server.add_insecure_port(f"{host}:{port}")
server.start()
print(bound, flush=True)
server.wait_for_termination()
