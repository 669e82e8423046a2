"""A face ABIS on MOSIP's queues: a client of the matcher. It needs the extra `mosip`."""
