PYTHON ?= python3
BIN := .venv/bin
# CI adds the extras whose tests otherwise skip.
EXTRAS ?= dev
READY := .venv/.ready-$(EXTRAS)
BENCH_READY := .venv/.ready-dev,oracles,bench

.PHONY: demo demo-dicom demo-mosip test lint mutate protos serve train evaluate bench

demo: .venv/.ready-demo ## Start the three services and send portraits (or PHOTO=...) through them
	$(BIN)/python examples/demo.py $(if $(PHOTO),"$(PHOTO)")

demo-dicom: .venv/.ready-demo,dicom ## Store portraits in Debian's Orthanc, and fetch them
	$(BIN)/python -m examples.dicom_demo

demo-mosip: .venv/.ready-demo,mosip ## Answer MOSIP's requests through Debian's ActiveMQ
	$(BIN)/python -m examples.mosip_demo

test: $(READY) ## Run the tests
	$(BIN)/passframe models fetch --no-resnet
	$(BIN)/pytest -n auto --dist loadfile

lint: $(READY) ## Check style, types, import layers and the contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=src $(BIN)/lint-imports
	$(BIN)/buf lint protos

mutate: $(READY) ## List the breaks of the judging code that no test notices
	$(BIN)/python -m tools.mutation

protos: $(READY) ## Regenerate the committed stubs
	PATH="$(abspath $(BIN)):$$PATH" python -m grpc_tools.protoc -Iprotos --python_out=src --grpc_python_out=src \
		--mypy_out=quiet:src --mypy_grpc_out=quiet:src protos/passframe/v1/*.proto

serve: $(READY) ## Run all the services and the page on loopback
	$(BIN)/passframe serve

# One thread, since sums, and so parameters and figures, depend on the count.
train evaluate: export OPENBLAS_NUM_THREADS = 1

train: .venv/.ready-dev,oracles,train ## Rebuild every parameter file, each from those before it
	$(BIN)/python -m training.reference_shape
	rm -rf .cache/detections
	$(BIN)/python -m training.subject
	$(BIN)/python -m training.coverings
	$(BIN)/python -m training.marks
	$(BIN)/python -m training.limits.refit
	rm -rf .cache/templates
	$(BIN)/python -m training.encoders
	$(BIN)/python -m training.thresholds
	$(BIN)/python -m training.gender
	$(BIN)/python -m training.quality

evaluate: $(BENCH_READY) ## Print every accuracy table, and draw the DET curves
	for table in detection cascade_table crops finished scans checks subject photography coverings own_output fusion renewals matching eigenfaces quality; do \
		$(BIN)/python -m benchmarks.accuracy.$$table || exit; done
	$(BIN)/python -m benchmarks.accuracy.verdicts calibration

bench: $(BENCH_READY) ## Time the scan and every interface, beside peers
	$(BIN)/python -m benchmarks.scan
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.adapters

.venv/.ready-%: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -qq --disable-pip-version-check --constraint constraints.txt --editable ".[$*]"
	touch $@
