// A passframe client made from the .proto files alone, with no generated code.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const DEADLINE_MS = 60_000;
// The default of 4 MB is less than a print sheet or a lossless record can be.
const CHANNEL_OPTIONS = { "grpc.max_receive_message_length": 64 << 20 };

const { v1 } = grpc.loadPackageDefinition(
  protoLoader.loadSync(
    ["detector", "analyzer", "matcher"].map((name) => `passframe/v1/${name}.proto`),
    {
      includeDirs: [fileURLToPath(new URL("../../protos", import.meta.url))],
      enums: String,
      longs: Number,
      defaults: true,
    },
  ),
).passframe;

export class Passframe {
  #detector;
  #analyzer;
  #matcher;
  #metadata = new grpc.Metadata();

  /** Takes the services' addresses, a token and the paths of TLS files. Any TLS file turns TLS on. */
  constructor({
    detector = "127.0.0.1:50051",
    analyzer = "127.0.0.1:50052",
    matcher = "127.0.0.1:50053",
    token,
    tlsCa,
    tlsKey,
    tlsCert,
  } = {}) {
    const tls = [tlsCa, tlsKey, tlsCert].map((path) => (path ? readFileSync(path) : null));
    const credentials = tls.some(Boolean) ? grpc.credentials.createSsl(...tls) : grpc.credentials.createInsecure();
    this.#detector = new v1.DetectorService(detector, credentials, CHANNEL_OPTIONS);
    this.#analyzer = new v1.AnalyzerService(analyzer, credentials, CHANNEL_OPTIONS);
    this.#matcher = new v1.MatcherService(matcher, credentials, CHANNEL_OPTIONS);
    if (token) this.#metadata.set("authorization", `Bearer ${token}`);
  }

  /** A bad photo resolves, with its verdict. Only a bad request or a fault rejects. */
  check(photo, profile = "icao") {
    return this.#unary(this.#analyzer, "analyze", { photo, profile: { name: profile } });
  }

  /** The crop, with the analyzer's `report` on it: the detector does not judge. */
  async crop(photo, name = "icao") {
    const profile = { name };
    const { detection, ...crop } = await this.#unary(this.#detector, "crop", { photo, profile, withDetection: true });
    return { ...crop, report: await this.#unary(this.#analyzer, "analyze", { detection, profile }) };
  }

  enroll(photo, id) {
    return this.#unary(this.#matcher, "enroll", { photo, id });
  }

  /** For `for await`: a preliminary result, then the final one. */
  identify(photo, top = 5) {
    return this.#matcher.identify({ photo, top }, ...this.#callOptions());
  }

  close() {
    for (const client of [this.#detector, this.#analyzer, this.#matcher]) client.close();
  }

  #unary(client, method, request) {
    return promisify(client[method]).call(client, request, ...this.#callOptions());
  }

  #callOptions() {
    return [this.#metadata, { deadline: Date.now() + DEADLINE_MS }];
  }
}
