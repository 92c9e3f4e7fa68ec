IMG ?= cronwarden:0.3.0
CONFIG ?= config/default
CONTAINER_TOOL ?= docker
KUBECTL ?= kubectl
CRONWARDEN = cargo run --quiet --
# The cluster tests mostly wait, so more of them run at once than there are cores.
export RUST_TEST_THREADS ?= 8

.PHONY: help dev run test lint deny test-deploy soak fuzz bench e2e manifests install uninstall \
	docker-build docker-push build-installer dist deploy undeploy

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

dev: ## Start a local control plane with Cronwarden behind both webhooks
	cargo build --bin cronwarden --example dev
	@exec "$${CARGO_TARGET_DIR:-target}/debug/examples/dev" $(ARGS)

run: ## Run against the cluster of your kubeconfig
	$(CRONWARDEN) $(ARGS)

test: ## Run the tests, on a real kube-apiserver and etcd; KUBERNETES_VERSION=1.29 picks one
	KUBERNETES_VERSION="$(KUBERNETES_VERSION)" cargo test --workspace

lint: ## Check formatting, types and clippy
	cargo fmt --all --check
	cargo check
	cargo clippy --workspace --all-targets --test chart --test integrations -- -D warnings

deny: ## Check the dependencies' licences and sources, and the banned crates; needs cargo-deny
	cargo deny --locked check bans licenses sources

test-deploy: ## Test the chart, alerts, dashboard and integrations; needs prometheus, promtool and conda
	cargo test --test chart --test integrations

soak: ## Kill, freeze and restart things for SECONDS (600) while counting Jobs per slot
	SOAK_SECONDS=$(or $(SECONDS),600) cargo test --test behaviour chaos -- --nocapture

fuzz: ## Fuzz each reader for SECONDS (600); needs nightly Rust and cargo-fuzz
	for target in review schedule; do \
		mkdir -p .fuzz/corpus/$$target && cp tests/fixtures/reviews/*.json .fuzz/corpus/$$target && \
		cargo +nightly fuzz run --fuzz-dir .fuzz --sanitizer none --debug-assertions --codegen-units 16 $$target -- \
			-max_total_time=$(or $(SECONDS),600) -dict=.fuzz/words.dict || exit 1; \
	done

bench: ## Compare with the built-in controller, and with TUTORIAL=path/to/manager; ONLY= picks parts
	TUTORIAL="$(TUTORIAL)" cargo bench --bench compare -- $(ONLY)

e2e: ## Run real pods on the disposable cluster in E2E_KUBECONFIG
	IMG=$(IMG) tests/e2e/run

manifests: ## Regenerate the CRDs, the kustomize component and the flag reference
	cargo build
	$(CRONWARDEN) crd >config/crd/bases/batch.tutorial.kubebuilder.io_cronjobs.yaml
	$(CRONWARDEN) crd Calendar >config/crd/bases/batch.tutorial.kubebuilder.io_calendars.yaml
	$(CRONWARDEN) crd WebApp >config/apps/crd/apps.tutorial.kubebuilder.io_webapps.yaml
	$(CRONWARDEN) crd Workload >config/apps/crd/apps.tutorial.kubebuilder.io_workloads.yaml
	cp config/crd/bases/*.yaml config/apps/crd/apps.*.yaml config/chart/files
	$(CRONWARDEN) crd --kustomize config/kustomize-schema
	$(CRONWARDEN) reference >docs/cli.md

install: ## Install the CronJob and Calendar CRDs
	$(KUBECTL) apply -k config/crd

uninstall: ## Delete those CRDs, and with them every CronJob and Calendar
	$(KUBECTL) delete -k config/crd --ignore-not-found

docker-build: ## Build the image IMG, for this machine or for PLATFORM=linux/arm64
	$(CONTAINER_TOOL) build $(if $(PLATFORM),--platform=$(PLATFORM)) -t $(IMG) $(BUILD_ARGS) .

docker-push: ## Push the image IMG
	$(CONTAINER_TOOL) push $(IMG)

build-installer: ## Write CONFIG, with the image IMG, to dist/install.yaml
	mkdir -p dist
	$(KUBECTL) kustomize $(CONFIG) -o dist/rendered.yaml
	sed 's|image: cronwarden:.*|image: $(IMG)|' dist/rendered.yaml >dist/install.yaml
	rm dist/rendered.yaml

dist: build-installer ## Write a release to dist/: the binary for TARGET, a krew manifest, the chart and install.yaml
	IMG="$(IMG)" TARGET="$(TARGET)" RELEASE_URL="$(RELEASE_URL)" config/dist/package

deploy: build-installer ## Install CONFIG with the image IMG
	$(KUBECTL) apply -f dist/install.yaml

undeploy: ## Remove the install, but keep the CRDs and your objects
	$(KUBECTL) delete -k $(CONFIG) -l app.kubernetes.io/name=cronwarden --ignore-not-found
